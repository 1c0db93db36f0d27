//! NFC, with a quick way past the scripts that it leaves alone.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use icu_normalizer::ComposingNormalizerBorrowed;

use super::is_ascii;

/// Characters that NFC neither changes, reorders nor joins to the one before.
const SETTLED: [RangeInclusive<usize>; 15] = [
    0x0000..=0x02ff,   // Latin
    0x0388..=0x0482,   // Greek and Cyrillic
    0x048a..=0x058f,   // Cyrillic and Armenian
    0x05d0..=0x060f,   // Hebrew letters
    0x061b..=0x064a,   // Arabic letters
    0x0660..=0x066f,   // Arabic-Indic digits
    0x0671..=0x06d5,   // Persian and Urdu letters
    0x2002..=0x20cf,   // Punctuation and currencies
    0x2600..=0x27bf,   // Symbols
    0x3000..=0x3029,   // CJK punctuation
    0x3030..=0x3098,   // Hiragana
    0x309b..=0x9fff,   // Katakana and Han
    0xac00..=0xd7a3,   // Hangul syllables
    0xfe30..=0xffef,   // Full-width forms
    0x1f000..=0x1faff, // Emoji
];

static SETTLED_BITS: [u64; 0x20000 / 64] = {
    let mut bits = [0; _];
    let mut index = 0;
    while index < SETTLED.len() {
        let mut code = *SETTLED[index].start();
        while code <= *SETTLED[index].end() {
            bits[code / 64] |= 1 << (code % 64);
            code += 1;
        }
        index += 1;
    }
    bits
};

#[inline]
fn is_settled(c: char) -> bool {
    SETTLED_BITS.get(c as usize / 64).is_some_and(|bits| bits >> (c as usize % 64) & 1 == 1)
}

#[inline]
pub(crate) fn nfc(text: &str) -> Cow<'_, str> {
    if is_ascii(text) || text.chars().all(is_settled) {
        return Cow::Borrowed(text);
    }
    ComposingNormalizerBorrowed::new_nfc().normalize(text)
}

#[cfg(test)]
mod tests {
    use icu_normalizer::DecomposingNormalizerBorrowed;
    use icu_normalizer::properties::{
        CanonicalCombiningClassMapBorrowed, CanonicalDecompositionBorrowed, Decomposed,
    };

    use super::*;

    #[test]
    fn nfc_can_do_nothing_to_a_settled_character() {
        let mut joins_backwards = std::collections::BTreeSet::new();
        for c in char::MIN..=char::MAX {
            if let Decomposed::Expansion(_, second) =
                CanonicalDecompositionBorrowed::new().decompose(c)
            {
                joins_backwards.insert(second);
            }
        }
        for c in (char::MIN..=char::MAX).filter(|c| is_settled(*c)) {
            let first = DecomposingNormalizerBorrowed::new_nfd().normalize_iter([c].into_iter());
            for c in first.take(1).chain([c]) {
                assert_eq!(CanonicalCombiningClassMapBorrowed::new().get_u8(c), 0, "{c:?}");
                assert!(!joins_backwards.contains(&c), "{c:?}");
            }
            assert!(ComposingNormalizerBorrowed::new_nfc().is_normalized(&c.to_string()), "{c:?}");
        }
    }
}
