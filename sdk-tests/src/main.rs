//! Writes the transcript that the other targets repeat: `sdk-tests [FILE]`.

use std::path::PathBuf;

use sdk_tests::{IN_MEMORY, Recording, cases, generate};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os()
        .nth(1)
        .map_or_else(|| "target/sdk-tests/transcripts.jsonl".into(), PathBuf::from);
    let written: Vec<_> =
        cases::all().iter().map(|case| case.run(IN_MEMORY)).collect::<Result<_, _>>()?;
    let (written_count, generated) = (written.len(), generate::all());
    println!("{written_count} written and {} generated cases: {}", generated.len(), path.display());
    let lines: Vec<_> = written.into_iter().chain(generated).map(Recording::into_line).collect();
    std::fs::create_dir_all(path.parent().ok_or("the path names no file")?)?;
    Ok(std::fs::write(path, lines.join("\n") + "\n")?)
}
