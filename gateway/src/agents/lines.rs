//! MCP messages, one to a line, and the refusal of a line that is too long or too deep.
//!
//! The library would name no limit, and would leave a request unanswered whose id comes after its
//! parameters, as the TypeScript SDK sends it.

use std::io;

use axum::body::Bytes;
use rmcp::model::{ClientJsonRpcMessage, RequestId, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ErrorData, RoleServer};
use serde::Deserialize;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, BufReader};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio_util::io::StreamReader;

use super::verbatim::{self, MAX_WRAPPED_BYTES};
use super::{MAX_MESSAGE_BYTES, MAX_MESSAGE_DEPTH};

const MAX_OUTLINE_BYTES: usize = 8 * 1024;

pub(super) fn transport(
    input: impl AsyncRead + Send + Unpin + 'static,
    output: impl AsyncWrite + Send + Unpin + 'static,
) -> impl Transport<RoleServer> + 'static {
    let (refuse, refusals) = unbounded_channel();
    let state = (BufReader::new(input), refuse);
    let lines = futures_util::stream::try_unfold(state, |(mut input, refuse)| async move {
        loop {
            match read_line(&mut input).await? {
                Ok(line) if line.is_empty() => return io::Result::Ok(None),
                Ok(line) => return Ok(Some((Bytes::from(line), (input, refuse)))),
                Err(refusal) => _ = refuse.send(refusal),
            }
        }
    });
    let inner = AsyncRwTransport::new_server(StreamReader::new(Box::pin(lines)), output);
    Refusing { inner: inner.with_max_line_length(MAX_WRAPPED_BYTES), refusals }
}

/// The next line as the library should get it, or the answer to it.
async fn read_line(
    input: &mut (impl AsyncBufRead + Unpin),
) -> io::Result<Result<Vec<u8>, Refusal>> {
    let (mut piece, mut outline) = (read_piece(input).await?, Outline::default());
    if !is_unfinished(&piece) {
        let line = verbatim::wrapped(&piece).unwrap_or(piece);
        outline.extend(&line);
        return Ok(if outline.deepest <= MAX_MESSAGE_DEPTH {
            Ok(line)
        } else {
            Err(outline.refusal(format!("deeper than the limit of {MAX_MESSAGE_DEPTH} levels")))
        });
    }
    outline.extend(&piece);
    while is_unfinished(&piece) {
        piece = read_piece(input).await?;
        outline.extend(&piece);
    }
    Ok(Err(outline.refusal(format!("longer than the limit of {} MiB", MAX_MESSAGE_BYTES >> 20))))
}

/// A line, or as much of it as shows that it is too long.
async fn read_piece(input: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Vec<u8>> {
    let mut piece = Vec::new();
    input.take(MAX_MESSAGE_BYTES as u64 + 1).read_until(b'\n', &mut piece).await?;
    Ok(piece)
}

fn is_unfinished(piece: &[u8]) -> bool {
    piece.len() > MAX_MESSAGE_BYTES && !piece.ends_with(b"\n")
}

type Refusal = Box<ServerJsonRpcMessage>;

/// A JSON object, with the objects and lists in it left empty.
#[derive(Default)]
struct Outline {
    text: Vec<u8>,
    depth: usize,
    deepest: usize,
    is_in_string: bool,
    is_escaped: bool,
}

impl Outline {
    fn refusal(&self, fault: String) -> Refusal {
        #[derive(Deserialize)]
        struct Request {
            id: RequestId,
        }
        let id = serde_json::from_slice(&self.text).ok().map(|Request { id }| id);
        let error = ErrorData::invalid_request(format!("the line is {fault}"), None);
        ServerJsonRpcMessage::error(error, id).into()
    }

    fn extend(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.push(byte));
    }

    fn push(&mut self, byte: u8) {
        let depth_before = self.depth;
        match (self.is_in_string, byte) {
            (true, _) if self.is_escaped => self.is_escaped = false,
            (true, b'\\') => self.is_escaped = true,
            (_, b'"') => self.is_in_string = !self.is_in_string,
            (false, b'{' | b'[') => self.depth += 1,
            (false, b'}' | b']') => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
        self.deepest = self.deepest.max(self.depth);
        if (depth_before <= 1 || self.depth <= 1) && self.text.len() < MAX_OUTLINE_BYTES {
            self.text.push(byte);
        }
    }
}

/// The library's transport, which also answers the lines that were kept from it.
struct Refusing<T> {
    inner: T,
    refusals: UnboundedReceiver<Refusal>,
}

impl<T: Transport<RoleServer>> Transport<RoleServer> for Refusing<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = Result<(), T::Error>> + Send + 'static {
        self.inner.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            let refusal = tokio::select! {
                biased;
                Some(refusal) = self.refusals.recv() => refusal,
                message = self.inner.receive() => return message,
            };
            // As a task, since the library may drop this future at any time.
            tokio::spawn(self.inner.send(*refusal));
        }
    }

    async fn close(&mut self) -> Result<(), T::Error> {
        self.inner.close().await
    }
}
