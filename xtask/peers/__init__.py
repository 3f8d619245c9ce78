"""betaturn beside the fastest other programs. Run `cargo xtask bench-peers`."""
