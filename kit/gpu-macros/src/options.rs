//! What stands between the parentheses of `#[kernel(…)]`.

use syn::meta::ParseNestedMeta;
use syn::parse::Parse;
use syn::{AngleBracketedGenericArguments, Expr, Token};

#[derive(Default)]
pub struct Options {
    pub instances: Vec<AngleBracketedGenericArguments>,
    pub max_threads: Option<Expr>,
    pub min_blocks: Option<Expr>,
}

impl Options {
    pub fn parse(&mut self, option: &ParseNestedMeta) -> syn::Result<()> {
        if option.path.is_ident("instances") {
            let list;
            syn::parenthesized!(list in option.input);
            self.instances.extend(list.parse_terminated(AngleBracketedGenericArguments::parse, Token![,])?);
        } else if option.path.is_ident("max_threads") {
            self.max_threads = Some(option.value()?.parse()?);
        } else if option.path.is_ident("min_blocks") {
            self.min_blocks = Some(option.value()?.parse()?);
        } else {
            return Err(option.error("expected `instances(…)`, `max_threads = …` or `min_blocks = …`"));
        }
        Ok(())
    }
}
