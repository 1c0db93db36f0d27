//! What one line of the table expands to.

/// A request type, which knows its own answer among those of its table.
pub trait Operation<Requests = super::Request, Answers = super::Answer>: Into<Requests> {
    type Answer;

    /// The answer, if it is one to this operation.
    fn own_answer(answer: Answers) -> Option<Self::Answer>;
}

/// One operation, for code generation.
#[cfg(feature = "schemars")]
#[derive(Debug, Clone)]
pub struct OperationSchema {
    /// `pure`, `policy` or `engine`.
    pub target: &'static str,
    pub name: &'static str,
    pub request: schemars::Schema,
    pub answer: schemars::Schema,
}

macro_rules! operations {
    ($(#[$meta:meta])* $label:literal: $requests:ident -> $answers:ident on $target:ty {
        $($name:ident($request:ident $(with $($field:tt).+)?) -> $answer:ty,)+
    }) => {
        $(#[$meta])*
        #[derive(Debug, Clone)]
        #[allow(clippy::large_enum_variant, reason = "each is made once and used at once")]
        pub enum $requests {
            $($request($request),)+
        }

        #[doc = concat!("The answer to a [`", stringify!($requests), "`].")]
        #[derive(Debug, Clone, serde::Serialize)]
        #[serde(untagged)]
        #[allow(clippy::large_enum_variant, reason = "each is made once and used at once")]
        pub enum $answers {
            $($request($answer),)+
        }

        impl $requests {
            /// The name of every operation.
            pub const NAMES: &[&str] = &[$(stringify!($name)),+];

            /// The request for an operation, from its JSON text and its payload.
            #[allow(unused_variables, unused_mut, reason = "not every operation takes a payload")]
            pub fn read(name: &str, json: &str, payload: Option<Supplied>) -> Result<Self> {
                match name {
                    $(stringify!($name) => {
                        let mut request: $request = read_request(name, json)?;
                        $(if payload.is_some() {
                            request.$($field).+ = payload;
                        })?
                        Ok(Self::$request(request))
                    })+
                    _ => Err(message::unknown_operation(name, Self::NAMES)),
                }
            }

            pub(crate) fn run(self, target: &mut $target) -> Result<$answers> {
                match self {
                    $(Self::$request(request) => target.$name(request).map($answers::$request),)+
                }
            }

            #[cfg(feature = "schemars")]
            fn schemas(generator: &mut schemars::SchemaGenerator) -> Vec<OperationSchema> {
                vec![$(OperationSchema {
                    target: $label,
                    name: stringify!($name),
                    request: generator.subschema_for::<$request>(),
                    answer: generator.subschema_for::<$answer>(),
                }),+]
            }
        }

        $(
            impl From<$request> for $requests {
                fn from(request: $request) -> Self {
                    Self::$request(request)
                }
            }

            impl Operation<$requests, $answers> for $request {
                type Answer = $answer;

                fn own_answer(answer: $answers) -> Option<$answer> {
                    if let $answers::$request(answer) = answer { Some(answer) } else { None }
                }
            }
        )+
    };
}
pub(super) use operations;
