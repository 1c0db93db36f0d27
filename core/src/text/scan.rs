//! Testing every byte of some text, several at a time.

/// How many bytes one vector instruction tests.
const LANES: usize = 16;

/// Whether every byte passes `test`.
///
/// Most text here is short, and a plain loop would take its last bytes one by one. So the final
/// group overlaps the one before it.
#[inline(always)]
pub(crate) fn all_bytes(text: impl AsRef<[u8]>, test: impl Fn(u8) -> bool) -> bool {
    // No early exit within a group, so that the compiler can vectorize it.
    let all = |group: &[u8]| group.iter().fold(true, |all, byte| all & test(*byte));
    let bytes = text.as_ref();
    if let Some(last) = bytes.last_chunk::<LANES>() {
        bytes.as_chunks::<LANES>().0.iter().all(|group| all(group)) && all(last)
    } else if let (Some(first), Some(last)) = (bytes.first_chunk::<8>(), bytes.last_chunk::<8>()) {
        all([*first, *last].as_flattened())
    } else {
        all(bytes)
    }
}

/// As `str::is_ascii`, which is slow on the last few bytes.
#[inline(always)]
pub fn is_ascii(text: impl AsRef<[u8]>) -> bool {
    const SHORT: usize = 256;
    let bytes = text.as_ref();
    if bytes.len() > SHORT { bytes.is_ascii() } else { all_bytes(bytes, |byte| byte.is_ascii()) }
}

/// Equality, without the call to `memcmp` that would be most of its cost for a word.
#[inline(always)]
pub(crate) fn same_bytes(left: &[u8], right: &[u8]) -> bool {
    fn ends<const N: usize>(bytes: &[u8]) -> (Option<&[u8; N]>, Option<&[u8; N]>) {
        (bytes.first_chunk(), bytes.last_chunk())
    }
    left.len() == right.len()
        && match left.len() {
            0..4 => left.iter().zip(right).all(|(left, right)| left == right),
            4..8 => ends::<4>(left) == ends(right),
            8..16 => ends::<8>(left) == ends(right),
            _ => left == right,
        }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_odd_byte_is_found_at_every_place_in_every_length() {
        for length in 0..4 * LANES {
            let even = "a".repeat(length);
            assert!(all_bytes(&even, |byte| byte == b'a'));
            for place in 0..=length {
                let odd = [&even[..place], "b", &even[place..]].concat();
                assert!(!all_bytes(&odd, |byte| byte == b'a'), "{odd}");
                assert!(same_bytes(odd.as_bytes(), odd.clone().as_bytes()));
                assert!(!same_bytes(odd.as_bytes(), odd.replace('b', "a").as_bytes()), "{odd}");
            }
        }
    }
}
