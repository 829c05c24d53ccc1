//! Follows the `.loc` directives, to give each instruction its line in the source.

use std::collections::HashMap;

use gpu_sim::front;

use super::Result;
use crate::Module;
use crate::tokens::Tokens;

type Line = (&'static str, u32);

pub struct Lines<'a> {
    module: &'a Module,
    current: Option<Line>,
    /// Whether `current` was named since the last label.
    is_fresh: bool,
    /// What each file, line and column stood for when it was last named.
    named: HashMap<[u32; 3], Line>,
}

impl<'a> Lines<'a> {
    pub fn new(module: &'a Module) -> Self {
        Self { module, current: None, is_fresh: false, named: HashMap::new() }
    }

    /// Reads what follows a `.loc` on `ptx_line`. Code inlined from a library's header counts as its caller's.
    pub fn read(&mut self, tokens: &mut Tokens, ptx_line: u32) -> Result {
        let position = |tokens: &mut Tokens| Ok([tokens.count()?, tokens.count()?, tokens.count()?]);
        let (own, mut caller) = (position(tokens)?, None);
        while tokens.line == ptx_line && tokens.eat(",") {
            if tokens.next() == "inlined_at" {
                caller = Some(position(tokens)?);
            } else {
                tokens.name()?;
                tokens.offset()?;
            }
        }
        let line = match (self.resolve(own), caller) {
            (own, Some(caller)) if own.is_none_or(|(file, _)| file.replace('\\', "/").contains("/include/")) => {
                self.named.get(&caller).copied().or_else(|| self.resolve(caller))
            }
            (own, _) => own,
        };
        if let Some(line) = line {
            self.named.insert(own, line);
            (self.current, self.is_fresh) = (Some(line), true);
        }
        Ok(())
    }

    /// Line 0 stands for code that belongs to no line.
    fn resolve(&self, [file, line, _]: [u32; 3]) -> Option<Line> {
        self.module.declared.files.get(&file).filter(|_| line > 0).map(|file| (front::intern(file), line))
    }

    pub fn start_block(&mut self) {
        self.is_fresh = false;
    }

    pub fn current(&self) -> Option<Line> {
        self.current
    }

    /// Whether the current line is only left over from the code above the last label.
    pub fn is_left_over(&self) -> bool {
        self.current.is_some() && !self.is_fresh
    }
}
