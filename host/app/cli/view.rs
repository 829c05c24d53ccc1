//! `warplab view`.

use std::io::ErrorKind;
use std::net::{Ipv4Addr, TcpListener};

use warplab_exercises::Engine;

use super::console::{self, Console};
use super::failure::{Failure, Outcome};
use super::options::DeviceOption;
use crate::view;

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
    console::print(format_args!("http://{address}/"))?;
    console.note("open that in a browser; Ctrl-C stops the server");
    let Err(error) = view::serve(listener, &engine);
    Err(Failure::Failed(format!("cannot start the server: {error}; raise the limits of ulimit -n and -u")))
}
