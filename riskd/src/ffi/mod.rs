//! The C calls that no dependency wraps.

pub mod vt;

use nix::libc;
use protocol::Secret;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

/// `sizeof(struct crypt_data)` in libxcrypt.
const SCRATCH_LEN: c_int = 32768;

#[link(name = "crypt")]
unsafe extern "C" {
    fn crypt_rn(
        phrase: *const c_char,
        setting: *const c_char,
        scratch: *mut c_void,
        size: c_int,
    ) -> *const c_char;
}

/// Whether a password gives a shadow file's hash, by whichever method the system made it.
pub fn crypt_matches(password: &Secret, hash: &str) -> bool {
    let phrase = Secret::from([password.expose(), &[0]].concat());
    let (Ok(phrase), Ok(setting)) = (
        CStr::from_bytes_with_nul(phrase.expose()),
        CString::new(hash),
    ) else {
        return false;
    };
    let mut scratch = Zeroizing::new(vec![0u8; SCRATCH_LEN as usize]);
    let memory = scratch.as_mut_ptr().cast();
    // SAFETY: both strings end in NUL, and `memory` is zeroed and as long as we say.
    let result = unsafe { crypt_rn(phrase.as_ptr(), setting.as_ptr(), memory, SCRATCH_LEN) };
    // SAFETY: a result that is not null is a C string inside `scratch`, which is still alive.
    let result = (!result.is_null()).then(|| unsafe { CStr::from_ptr(result) });
    result.is_some_and(|result| result.to_bytes().ct_eq(hash.as_bytes()).into())
}

/// Gives freed memory back to the system. glibc would keep what a burst of logins had needed.
pub fn release_free_memory() {
    // SAFETY: it has no precondition, and touches only memory that is free.
    unsafe { libc::malloc_trim(0) };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_right_password_matches_and_nothing_matches_a_locked_hash() {
        let hash = "$y$j9T$abcdefghijklmnop$5RniTXul9h6Wxbhkh0YqyWwqbEI9Cfk863VXEAQW/w8";
        assert!(crypt_matches(&"testpw".into(), hash));
        assert!(!crypt_matches(&"testpW".into(), hash));
        assert!(!crypt_matches(&"testpw\0".into(), hash));
        for unusable in ["", "*", "*0", "x", &format!("!{hash}")] {
            assert!(!crypt_matches(&"testpw".into(), unusable));
        }
    }
}
