//! A fast hash that tells values apart, and the text form of a digest.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

/// Hashes a value alike in every run. A new toolchain may hash differently, so use it only where a mismatch is harmless.
pub fn of(value: impl Hash) -> i64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value).cast_signed()
}

/// Writes a digest in lower-case hexadecimal.
pub fn hex(digest: impl AsRef<[u8]>) -> String {
    digest.as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}
