//! Enums whose variants are words on the wire and in policy files.

/// An enum with one fixed word for each variant.
pub trait Keyword: Copy + 'static {
    /// Every variant, in the order of declaration.
    const ALL: &'static [Self];

    /// The word for this variant.
    fn as_str(self) -> &'static str;

    /// The variant with exactly this word.
    fn parse(word: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|variant| variant.as_str() == word)
    }

    /// The variant with this word, whatever its case and padding.
    fn parse_leniently(word: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|variant| variant.as_str().eq_ignore_ascii_case(word.trim()))
    }

    /// Every word.
    fn words() -> impl Iterator<Item = &'static str> + Clone {
        Self::ALL.iter().map(|variant| variant.as_str())
    }
}

macro_rules! keywords {
    ($(#[$meta:meta])* $vis:vis enum $name:ident {
        $($(#[$variant_meta:meta])* $variant:ident = $word:literal,)+
    }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
        $vis enum $name {
            $($(#[$variant_meta])* #[serde(rename = $word)] $variant,)+
        }

        impl $crate::Keyword for $name {
            const ALL: &'static [Self] = &[$(Self::$variant),+];

            fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str($crate::Keyword::as_str(*self))
            }
        }
    };
}
pub(crate) use keywords;
