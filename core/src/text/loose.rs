//! The forms in which look-alike text compares equal.

use std::borrow::Cow;

use icu_casemap::CaseMapperBorrowed;
use icu_normalizer::ComposingNormalizerBorrowed;
use icu_properties::props::{DefaultIgnorableCodePoint, GeneralCategory};
use icu_properties::{CodePointMapData, CodePointSetData};

use super::all_bytes;

/// Whether a character leaves no mark: controls, format characters and default ignorables.
pub(super) fn is_invisible(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_control() && !c.is_whitespace();
    }
    (c.is_control() && !c.is_whitespace())
        || CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c)
        || CodePointMapData::<GeneralCategory>::new().get(c) == GeneralCategory::Format
}

fn nfkc(text: &str) -> Cow<'_, str> {
    ComposingNormalizerBorrowed::new_nfkc().normalize(text)
}

/// Applies a step that may leave text unchanged, without copying it if so.
fn then<'a>(text: Cow<'a, str>, step: impl FnOnce(&str) -> Cow<'_, str>) -> Cow<'a, str> {
    match step(&text) {
        Cow::Borrowed(same) if same.len() == text.len() => text,
        changed => Cow::Owned(changed.into_owned()),
    }
}

fn is_printable(byte: u8) -> bool {
    matches!(byte, b' '..=b'~' | b'\t'..=b'\r')
}

/// NFKC, without invisible characters.
pub(crate) fn unmask(text: &str) -> Cow<'_, str> {
    if all_bytes(text, is_printable) {
        Cow::Borrowed(text)
    } else if text.contains(is_invisible) {
        then(Cow::Owned(text.replace(is_invisible, "")), nfkc)
    } else {
        nfkc(text)
    }
}

/// [`unmask`], case folded.
pub(crate) fn fold(text: &str) -> Cow<'_, str> {
    if all_bytes(text, |byte| is_printable(byte) & !byte.is_ascii_uppercase()) {
        return Cow::Borrowed(text);
    }
    let unmasked = unmask(text);
    if unmasked.is_ascii() {
        return Cow::Owned(unmasked.to_ascii_lowercase());
    }
    // Folding can undo normalization.
    then(then(unmasked, |text| CaseMapperBorrowed::new().fold_string(text)), nfkc)
}

/// [`fold`], trimmed: the form in which names and values are compared loosely.
#[inline]
pub(crate) fn loose(text: &str) -> Cow<'_, str> {
    let is_loose = all_bytes(text, |byte| byte.is_ascii_graphic() & !byte.is_ascii_uppercase());
    if is_loose { Cow::Borrowed(text) } else { loosen(text) }
}

fn loosen(text: &str) -> Cow<'_, str> {
    match fold(text) {
        Cow::Borrowed(folded) => Cow::Borrowed(folded.trim()),
        owned => then(owned, |folded| Cow::Borrowed(folded.trim())),
    }
}

/// Reads the [`loose`] form, which for a word in ASCII takes no allocation.
#[inline]
pub(crate) fn with_loose<T>(text: &str, read: impl FnOnce(&[u8]) -> T) -> T {
    let mut buffer = [0; 32];
    match buffer.get_mut(..text.len()) {
        Some(word) if all_bytes(text, |byte| byte.is_ascii_graphic()) => {
            word.iter_mut()
                .zip(text.bytes())
                .for_each(|(to, byte)| *to = byte.to_ascii_lowercase());
            read(word)
        }
        _ => read(loose(text).as_bytes()),
    }
}

pub(crate) fn loosely_equal(left: &str, right: &str) -> bool {
    left == right || loose(left) == loose(right)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn look_alikes_share_one_loose_form() {
        for text in [" prod", "PROD", "ｐｒｏｄ", "pr\u{200b}od", "\u{202e}prod\0", "prod\u{a0}"]
        {
            assert_eq!(loose(text), "prod", "{text:?}");
        }
        assert_eq!(loose("Straße"), loose("STRASSE"));
        assert_eq!(loose("e\u{200d}\u{301}"), "é");
    }

    #[test]
    fn unmasking_keeps_case_and_spacing() {
        assert_eq!(unmask(" Ｒm\u{ad} x\n"), " Rm x\n");
    }
}
