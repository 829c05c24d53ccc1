//! `warplab view`.

use std::io::ErrorKind;
use std::net::{Ipv4Addr, TcpListener};

use warplab_exercises::Engine;

use super::console::{self, Console};
use super::failure::{Failure, Outcome};
use super::options::DeviceOption;
use crate::view::{self, Token};

#[derive(clap::Args)]
pub struct Arguments {
    /// The port on 127.0.0.1; 0 takes a free one
    #[arg(long, value_name = "P", default_value_t = 8642, allow_negative_numbers = true)]
    port: u16,
    #[command(flatten)]
    device: DeviceOption,
    #[command(flatten)]
    console: Console,
}

pub fn run(Arguments { port, device, console }: Arguments) -> Outcome {
    let refusal = |error: std::io::Error| {
        let cause = if error.kind() == ErrorKind::AddrInUse { "it is in use".into() } else { error.to_string() };
        Failure::Failed(format!("cannot listen on port {port}: {cause}; choose another, or --port 0 for any free one"))
    };
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(refusal)?;
    let address = listener.local_addr().map_err(refusal)?;
    let (engine, line) = device.open(|| Engine::Cpu)?;
    console.note(line);
    let token = token()?;
    console::print(format_args!("http://{address}/?token={token}"))?;
    console.note("open that in a browser, and keep its token secret; Ctrl-C stops the server");
    let Err(error) = view::serve(listener, &engine, token);
    Err(Failure::Failed(format!("cannot start the server: {error}; raise the limits of ulimit -n and -u")))
}

/// The token of the last run, or a new one.
fn token() -> Outcome<Token> {
    let path = Token::path();
    if let Some(token) = path.as_deref().and_then(Token::read) {
        return Ok(token);
    }
    let token = Token::random().map_err(|error| Failure::Failed(format!("cannot make a token: {error}")))?;
    if let Err(error) = path.map_or(Err(ErrorKind::NotFound.into()), |path| token.write(&path)) {
        console::warn(format_args!(
            "the token cannot be kept for the next run: {error}; name a writable folder in XDG_STATE_HOME"
        ));
    }
    Ok(token)
}
