"""`betaturn assign` on one core against mkdssp, and its growth with the atoms."""

import gzip
from pathlib import Path

from .bench import FOLDER, ROOT, betaturn, heading, process, row

#: Real files, which are other people's and so not in the repository.
SAMPLES = ROOT.parent / "shared/samples/structures"
TAGS = "group_PDB label_atom_id label_comp_id auth_asym_id auth_seq_id Cartn_x Cartn_y Cartn_z"


def write_lattice(path: Path, copies: int) -> int:
    """Writes copies of a hairpin on a lattice, as mmCIF, and returns the number of atoms."""
    atoms = [
        line for line in (ROOT / "crates/structure/tests/hairpin.pdb").read_text().splitlines() if line[:4] == "ATOM"
    ]
    with path.open("w") as file:
        file.write("data_lattice\nloop_\n" + "".join(f"_atom_site.{tag}\n" for tag in TAGS.split()))
        for copy in range(copies):
            shift = [14 * (copy // 45**axis % 45) for axis in range(3)]
            for atom in atoms:
                place = " ".join(f"{float(atom[30 + 8 * axis :][:8]) + shift[axis]:.3f}" for axis in range(3))
                file.write(f"ATOM {atom[12:20]} C{copy // 50} {copy % 50 * 10 + int(atom[22:26])} {place}\n")
    return copies * len(atoms)


def main() -> None:
    heading("Assignment")
    for kind in ["pdb", "cif"] if SAMPLES.exists() else []:
        ours, theirs, ratios = 0.0, 0.0, []
        for sample in sorted(SAMPLES.glob(f"*.{kind}.gz")):
            (FOLDER / f"sample.{kind}").write_bytes(gzip.decompress(sample.read_bytes()))
            try:
                peer = process(["mkdssp", "--output-format", "dssp", f"sample.{kind}", "sample.dssp"], runs=1).seconds
            except RuntimeError:
                continue  # mkdssp refuses files without a header.
            own = betaturn(f"assign sample.{kind} --threads 1").seconds
            ours, theirs = ours + own, theirs + peer
            ratios.append(peer / own)
        row(
            f"{len(ratios)} {kind} files, a process each",
            ours,
            ("mkdssp", theirs),
            f"at least {min(ratios):.0f}× on each",
        )
    for copies in [750, 7500, 75_000]:
        atoms = write_lattice(FOLDER / "lattice.cif", copies)
        cost = betaturn("assign lattice.cif --threads 1")
        row(f"{atoms:,} atoms, all backbone", cost.seconds, note=f"{cost.megabytes:.0f} MB")


main()
