//! Ctrl-C, and the other signals that ask a program to end.

use super::failure::INTERRUPTED;

/// Makes those signals remove unfinished outputs first. A run under `nohup` still outlives its terminal.
pub fn clean_up_on_signals() {
    // Passing `ulimit -f` is then a failed write, like a full disk.
    #[cfg(unix)]
    ignore(libc::SIGXFSZ);
    let under_nohup = ignore_hangups();
    // Without a handler an interrupt still leaves every output as it was, but leaves temporary files too.
    let _ = ctrlc::set_handler(|| {
        crate::files::discard_unfinished();
        std::process::exit(INTERRUPTED.into());
    });
    if under_nohup {
        ignore_hangups();
    }
}

/// Returns whether they were ignored already.
#[cfg(unix)]
fn ignore_hangups() -> bool {
    ignore(libc::SIGHUP)
}

#[cfg(unix)]
fn ignore(signal: libc::c_int) -> bool {
    // SAFETY: ignoring a signal installs no code.
    unsafe { libc::signal(signal, libc::SIG_IGN) == libc::SIG_IGN }
}

#[cfg(not(unix))]
fn ignore_hangups() -> bool {
    false
}
