//! What the library needs of the C library.

use std::ffi::{c_char, c_int, c_long, c_void};
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, SystemTime};

unsafe extern "C" {
    fn __errno_location() -> *mut c_int;
    fn dlerror() -> *mut c_char;
    fn dlopen(file: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
    pub fn flock(fd: c_int, operation: c_int) -> c_int;
    pub fn mmap(
        at: *mut c_void,
        len: usize,
        access: c_int,
        flags: c_int,
        fd: c_int,
        offset: c_long,
    ) -> *mut c_void;
    pub fn pthread_mutex_consistent(mutex: *mut Opaque) -> c_int;
    pub fn pthread_mutex_init(mutex: *mut Opaque, attributes: *const Opaque) -> c_int;
    pub fn pthread_mutex_timedlock(mutex: *mut Opaque, deadline: *const [c_long; 2]) -> c_int;
    pub fn pthread_mutex_trylock(mutex: *mut Opaque) -> c_int;
    pub fn pthread_mutex_unlock(mutex: *mut Opaque) -> c_int;
    pub fn pthread_mutexattr_init(attributes: *mut Opaque) -> c_int;
    pub fn pthread_mutexattr_setpshared(attributes: *mut Opaque, shared: c_int) -> c_int;
    pub fn pthread_mutexattr_setrobust(attributes: *mut Opaque, robust: c_int) -> c_int;
    pub fn pthread_mutexattr_settype(attributes: *mut Opaque, kind: c_int) -> c_int;
}

/// Room for any C library's mutex or its attributes.
pub type Opaque = [u64; 16];

const RTLD_NEXT: *mut c_void = -1isize as _;
const RTLD_LAZY_NOLOAD: c_int = 1 | 4;
pub const O_PATH: c_int = if cfg!(target_arch = "sparc64") { 0x100_0000 } else { 0o1000_0000 };
pub const LOCK_SH_NB: c_int = 1 | 4;
pub const PROT_READ_WRITE: c_int = 1 | 2;
pub const MAP_SHARED: c_int = 1;
pub const MAP_FAILED: *mut c_void = -1isize as _;
pub const PTHREAD_PROCESS_SHARED: c_int = 1;
pub const PTHREAD_MUTEX_ROBUST: c_int = 1;
pub const PTHREAD_MUTEX_ERRORCHECK: c_int = 2;
pub const EIO: c_int = 5;
pub const EBUSY: c_int = 16;

/// The function of this name in the real libibumad, if that is loaded.
macro_rules! real {
    ($name:ident: fn($($argument:ty),*) -> $result:ty) => {{
        use std::{ffi::c_void, mem, ptr, sync::atomic::AtomicPtr};
        static ADDRESS: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());
        let address = $crate::libc::find(&ADDRESS, concat!(stringify!($name), "\0").as_ptr().cast());
        mem::transmute::<*mut c_void, Option<unsafe extern "C" fn($($argument),*) -> $result>>(address)
    }};
}

pub(crate) use real;

pub unsafe fn find(cache: &AtomicPtr<c_void>, name: *const c_char) -> *mut c_void {
    let mut address = cache.load(Relaxed);
    if address.is_null() {
        address = dlsym(RTLD_NEXT, name);
        if address.is_null() {
            // A plug-in's copy is outside the global scope.
            let library = dlopen(c"libibumad.so.3".as_ptr(), RTLD_LAZY_NOLOAD);
            if !library.is_null() {
                address = dlsym(library, name);
            }
            dlerror();
        }
        cache.store(address, Relaxed);
    }
    address
}

pub unsafe fn keeping_errno<T>(work: impl FnOnce() -> T) -> T {
    let errno = *__errno_location();
    let result = work();
    *__errno_location() = errno;
    result
}

pub fn now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}
