//! One store over two SQL dialects.
//!
//! A store is a table of records, a table of postings, and one row with the head record and a
//! revision, which every commit replaces. While the revision stands, so does all that a process
//! has read. An operation that writes holds the store's one lock from its first read to its commit.

mod cache;
mod database;
#[cfg(feature = "postgres")]
mod postgres;
mod session;
#[cfg(feature = "sqlite")]
mod sqlite;
mod store;
mod view;
mod watched;
mod worker;

pub(crate) use session::SqlSession;
