//! MCP messages, one to a line, and the refusal of a line that is too long.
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

use super::MAX_MESSAGE_BYTES;
use super::verbatim::{self, MAX_WRAPPED_BYTES};

const MAX_OUTLINE_BYTES: usize = 8 * 1024;

pub(super) fn transport(
    input: impl AsyncRead + Send + Unpin + 'static,
    output: impl AsyncWrite + Send + Unpin + 'static,
) -> impl Transport<RoleServer> + 'static {
    let (refuse, too_long) = unbounded_channel();
    let state = (BufReader::new(input), refuse);
    let lines = futures_util::stream::try_unfold(state, |(mut input, refuse)| async move {
        let mut line = read_piece(&mut input).await?;
        while is_unfinished(&line) {
            let _ = refuse.send(skip_line(line, &mut input).await?);
            line = read_piece(&mut input).await?;
        }
        let line = Bytes::from(verbatim::wrapped(&line).unwrap_or(line));
        io::Result::Ok((!line.is_empty()).then_some((line, (input, refuse))))
    });
    let inner = AsyncRwTransport::new_server(StreamReader::new(Box::pin(lines)), output);
    Refusing { inner: inner.with_max_line_length(MAX_WRAPPED_BYTES), too_long }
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

/// Reads past the line that `piece` begins, and gives its id.
async fn skip_line(
    mut piece: Vec<u8>,
    input: &mut (impl AsyncBufRead + Unpin),
) -> io::Result<Option<RequestId>> {
    #[derive(Deserialize)]
    struct Request {
        id: RequestId,
    }
    let mut outline = Outline::default();
    loop {
        piece.iter().for_each(|&byte| outline.push(byte));
        if !is_unfinished(&piece) {
            return Ok(serde_json::from_slice(&outline.text).ok().map(|Request { id }| id));
        }
        piece = read_piece(input).await?;
    }
}

/// A JSON object, with the objects and lists in it left empty.
#[derive(Default)]
struct Outline {
    text: Vec<u8>,
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
}

impl Outline {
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
        if (depth_before <= 1 || self.depth <= 1) && self.text.len() < MAX_OUTLINE_BYTES {
            self.text.push(byte);
        }
    }
}

/// The library's transport, which also answers the lines that were kept from it.
struct Refusing<T> {
    inner: T,
    too_long: UnboundedReceiver<Option<RequestId>>,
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
            let id = tokio::select! {
                biased;
                Some(id) = self.too_long.recv() => id,
                message = self.inner.receive() => return message,
            };
            let limit = MAX_MESSAGE_BYTES >> 20;
            let message = format!("the line is longer than the limit of {limit} MiB");
            let refusal =
                ServerJsonRpcMessage::error(ErrorData::invalid_request(message, None), id);
            // As a task, since the library may drop this future at any time.
            tokio::spawn(self.inner.send(refusal));
        }
    }

    async fn close(&mut self) -> Result<(), T::Error> {
        self.inner.close().await
    }
}
