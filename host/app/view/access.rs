//! Who may ask: the page of this server, in a browser that has been given the secret token.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::{env, fmt};

use subtle::ConstantTimeEq;

use super::http::{Request, Response};
use super::query::Query;

/// The longest that browsers keep a cookie.
const COOKIE_DAYS: u32 = 400;
const COOKIE: &str = "warplab";

const NO_TOKEN: &str = "This playground needs its token. Open the whole address that `warplab view` printed, which \
    ends in ?token=…; then this address works too. On the server, the token is in ~/.local/state/warplab/token, \
    or under $XDG_STATE_HOME.";

/// 128 random bits, in hexadecimal.
pub struct Token(String);

impl Token {
    /// A new one, from the system.
    pub fn random() -> io::Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
        Ok(Self(format!("{:032x}", u128::from_le_bytes(bytes))))
    }

    /// Where the user's token is kept.
    pub fn path() -> Option<PathBuf> {
        let named = env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
        Some(named.or_else(|| Some(env::home_dir()?.join(".local/state")))?.join("warplab/token"))
    }

    /// The token in the file at `path`. One that others could have read or written is no secret, and does not count.
    pub fn read(path: &Path) -> Option<Self> {
        let (file, mut text) = (File::open(path).ok()?, String::new());
        #[cfg(unix)]
        if std::os::unix::fs::MetadataExt::mode(&file.metadata().ok()?) & 0o077 != 0 {
            return None;
        }
        file.take(64).read_to_string(&mut text).ok()?;
        let text = text.trim();
        (text.len() == 32 && text.bytes().all(|digit| digit.is_ascii_hexdigit())).then(|| Self(text.into()))
    }

    /// Puts it in a new file, which `tempfile` makes for its owner alone.
    pub fn write(&self, path: &Path) -> io::Result<()> {
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        writeln!(file, "{self}")?;
        file.persist(path).map(drop).map_err(|failure| failure.error)
    }

    fn is(&self, text: &str) -> bool {
        self.0.as_bytes().ct_eq(text.as_bytes()).into()
    }

    /// Lets a request pass, or gives its answer: a refusal, or for the printed address the cookie.
    pub(super) fn admit(&self, request: &Request) -> Result<(), Response> {
        let port = own_port(request)?;
        if Query::parse(request.uri().query().unwrap_or("")).text("token").is_some_and(|given| self.is(given)) {
            // A browser has one set of cookies for all ports, and two tunnels may lead to two tokens.
            let cookie = format!("{COOKIE}-{port}={self}; Max-Age={}; HttpOnly; SameSite=Lax", COOKIE_DAYS * 86_400);
            return Err(Response::home(cookie));
        }
        let cookies = header(request, "cookie").flat_map(|all| all.split(';'));
        let mut pairs = cookies.filter_map(|cookie| cookie.trim().split_once('='));
        match pairs.any(|(name, value)| name.starts_with(COOKIE) && self.is(value)) {
            true => Ok(()),
            false => Err(Response::refusal(403, NO_TOKEN)),
        }
    }
}

impl fmt::Display for Token {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

fn header<'a>(request: &'a Request, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    request.headers().get_all(name).into_iter().map(|value| value.to_str().unwrap_or(""))
}

/// Refuses another site's page, and a foreign name that was pointed at this machine. Any port will do, since an SSH
/// tunnel may have its own.
fn own_port(request: &Request) -> Result<u16, Response> {
    let loopback_port = |host: &str| {
        let split = host.rsplit_once(':').and_then(|(name, port)| Some((name, port.parse().ok()?)));
        let (name, port) = split.unwrap_or((host, 80));
        ["127.0.0.1", "localhost", "[::1]"].iter().any(|known| known.eq_ignore_ascii_case(name)).then_some(port)
    };
    let hosts: Vec<_> = header(request, "host").collect();
    let (&[host], Some(port)) = (&hosts[..], hosts.first().and_then(|host| loopback_port(host))) else {
        return Err(Response::refusal(403, "the Host must be 127.0.0.1 or localhost; use an SSH tunnel"));
    };
    match header(request, "origin").all(|origin| origin.strip_prefix("http://") == Some(host)) {
        true => Ok(port),
        false => Err(Response::refusal(403, "the Origin is another site; only this server's own page may ask")),
    }
}
