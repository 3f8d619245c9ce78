//! OpenBLAS, without its threads: rayon shares out the work, and results must not depend on their number.

#![allow(unsafe_code, reason = "no crate wraps these calls")]

use std::ffi::c_int;

use openblas_src as _;

// SAFETY: this is the function's signature in OpenBLAS's cblas.h, and it takes any count.
unsafe extern "C" {
    safe fn openblas_set_num_threads(threads: c_int);
}

/// Call it before any thread uses BLAS.
pub fn keep_on_one_thread() {
    openblas_set_num_threads(1);
    // The workers that started with the library would spin for a tenth of a second, longer than many runs take.
    #[cfg(unix)]
    // SAFETY: only threaded builds have the symbol, and there it is `int (void)`. It ends the workers, which are idle;
    // OpenBLAS calls it itself before each fork.
    unsafe {
        let symbol = libc::dlsym(libc::RTLD_DEFAULT, c"blas_thread_shutdown_".as_ptr());
        std::mem::transmute::<*mut libc::c_void, Option<unsafe extern "C" fn() -> c_int>>(symbol)
            .map(|shut_down| shut_down());
    }
}
