//! The files and values that commands are given.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap::Args;
use gatewright::canonical::Json;
use gatewright::limits::{MAX_ARGUMENT_BYTES, MAX_POLICY_BYTES};
use gatewright::operations::read_request;
use gatewright::policy::{Format, ToolDefinition};
use gatewright::{Error, ErrorCode, Policy};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::failure::{Failure, Result, misuse};

/// What the policy is called, unless a command is told.
const POLICY_NAMES: [&str; 5] =
    ["policy.yaml", "policy.yml", "policy.json", "policy.toml", "gating.toml"];

/// A file's bytes, kept so that its problems can be shown in place.
#[derive(Clone)]
pub struct Source {
    pub name: String,
    pub bytes: Vec<u8>,
}

pub fn is_standard_input(path: &Path) -> bool {
    path == "-"
}

pub fn name_of(path: &Path) -> String {
    if is_standard_input(path) { "<stdin>".to_owned() } else { path.display().to_string() }
}

pub fn unreadable(path: &Path, cause: io::Error) -> Failure {
    misuse(format!("`{}` cannot be read: {cause}", name_of(path)))
}

/// A file or a pipe, or standard input for `-`.
pub fn open(path: &Path) -> Result<Box<dyn Read>> {
    if is_standard_input(path) {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path).map_err(|cause| unreadable(path, cause))?))
}

impl Source {
    pub fn read(path: &Path, limit: usize) -> Result<Self> {
        let (name, mut bytes) = (name_of(path), Vec::new());
        let mut file = open(path)?.take((limit as u64).saturating_add(1));
        file.read_to_end(&mut bytes).map_err(|cause| unreadable(path, cause))?;
        if bytes.len() > limit {
            return Err(misuse(format!(
                "`{name}` is larger than the limit of {} MiB",
                limit >> 20
            )));
        }
        Ok(Self { name, bytes })
    }

    pub fn of_policy(path: &Path) -> Result<Self> {
        if is_standard_input(path) {
            return Self::read(path, MAX_POLICY_BYTES);
        }
        Ok(Self { name: name_of(path), bytes: gatewright::read_policy_file(path)? })
    }

    /// JSON given in place, or as `@FILE`, or as `-` for standard input.
    pub fn json_of(argument: &str) -> Result<String> {
        let Some(path) = argument.strip_prefix('@').or((argument == "-").then_some("-")) else {
            return Ok(argument.to_owned());
        };
        Ok(Self::read(Path::new(path), MAX_ARGUMENT_BYTES)?.text()?.to_owned())
    }

    /// The text, without its byte order mark.
    pub fn text(&self) -> Result<&str> {
        let text = str::from_utf8(&self.bytes)
            .map_err(|_| misuse(format!("`{}` is not UTF-8; save it as UTF-8", self.name)))?;
        Ok(text.trim_start_matches('\u{feff}'))
    }

    pub fn format(&self) -> Option<Format> {
        Format::of_path(&self.name)
    }

    pub fn refusal(&self, error: Error) -> Failure {
        Failure::InFile(error, Box::new(self.clone()))
    }

    pub fn policy(&self, tools: &[ToolDefinition]) -> Result<Policy> {
        let policy =
            Policy::parse(&self.bytes, self.format()).map_err(|error| self.refusal(error))?;
        Ok(policy.with_tools(tools.to_vec())?)
    }
}

/// The value of an option that takes JSON.
pub fn json_option(option: &str, argument: &str) -> Result<Json> {
    let refuse = |error| misuse(format!("`{option}` cannot be read: {error}"));
    Json::parse(Source::json_of(argument)?).map_err(refuse)
}

#[derive(Args)]
pub struct PolicyOption {
    /// The policy file [default: policy.yaml, or its .yml, .json or .toml, in this folder]
    #[arg(short, long, value_name = "FILE", env = "GATEWRIGHT_POLICY", global = true)]
    pub policy: Option<PathBuf>,
}

impl PolicyOption {
    pub fn path(&self) -> Result<PathBuf> {
        if let Some(path) = &self.policy {
            return Ok(path.clone());
        }
        // A dangling link counts, so that it is refused rather than passed over.
        let found =
            POLICY_NAMES.map(Path::new).into_iter().filter(|it| it.symlink_metadata().is_ok());
        let message = match found.collect::<Vec<_>>()[..] {
            [only] => return Ok(only.to_owned()),
            [] => "there is no policy.yaml here; name one with `--policy`, or write one with `gatewright init`".to_owned(),
            [one, other, ..] => format!(
                "both {} and {} are here; name one with `--policy`",
                one.display(),
                other.display()
            ),
        };
        Err(Error::new(ErrorCode::InvalidPolicy, message).into())
    }
}

#[derive(Args)]
pub struct ToolsOption {
    /// The host's tools and their schemas, such as an MCP server's list, as JSON
    #[arg(long, value_name = "FILE")]
    tools: Option<PathBuf>,
}

impl ToolsOption {
    pub fn read(&self) -> Result<Vec<ToolDefinition>> {
        let Some(path) = &self.tools else { return Ok(Vec::new()) };
        Ok(read_tool_list(path)?.into_iter().map(|(tool, _)| tool).collect())
    }
}

/// Each tool of a list, beside its entry. The list may be bare, or as `tools/list` answers it.
pub fn read_tool_list(path: &Path) -> Result<Vec<(ToolDefinition, Box<RawValue>)>> {
    #[derive(Deserialize)]
    struct Wrapper<'a> {
        #[serde(borrow, alias = "result")]
        tools: &'a RawValue,
    }
    let source = Source::read(path, MAX_POLICY_BYTES)?;
    let refuse = |cause: String| misuse(format!("`{}` is no list of tools: {cause}", source.name));
    let mut list: &RawValue =
        serde_json::from_str(source.text()?).map_err(|cause| refuse(cause.to_string()))?;
    for _ in ["result", "tools"] {
        if list.get().starts_with('{') {
            list = serde_json::from_str::<Wrapper<'_>>(list.get()).map_or(list, |it| it.tools);
        }
    }
    let entries: Vec<Box<RawValue>> = serde_json::from_str(list.get()).map_err(|_| {
        refuse("it must be a JSON list, or an object with one under `tools`".into())
    })?;
    let read = |(index, entry): (usize, Box<RawValue>)| {
        let tool = read_request(&format!("tools[{index}]"), entry.get());
        Ok((tool.map_err(|error| refuse(error.message))?, entry))
    };
    entries.into_iter().enumerate().map(read).collect()
}
