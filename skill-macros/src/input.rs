//! The syntax of the macros' arguments.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, LitStr, Result, Token, Visibility};

const PATH: &str =
    "expected a path as a string literal; it may start with `$CARGO_MANIFEST_DIR` or `$OUT_DIR`";
const OPTION: &str = "expected an option, such as `allow(dead_link)` or `exclude(\"evals/**\")`";
const MODULE: &str = "expected a module and a folder: `pub mod skills = \"../skills\"`";

/// What a `macro_rules` wrapper hands on. The arguments are parsed later, so that a fault in them
/// still leaves a way to write a placeholder.
pub(crate) struct Invocation {
    /// `$crate`, which works whatever the dependency is called.
    pub(crate) krate: TokenTree,
    pub(crate) arguments: TokenStream,
}

impl Parse for Invocation {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        Ok(Self {
            krate: input.parse()?,
            arguments: input.parse()?,
        })
    }
}

/// `#[attributes] pub mod name request`
pub(crate) struct Module {
    pub(crate) attributes: Vec<Attribute>,
    pub(crate) visibility: Visibility,
    pub(crate) keyword: Token![mod],
    pub(crate) name: Ident,
    /// A [`ModuleRequest`], unparsed: the module is declared even if that is wrong.
    pub(crate) request: TokenStream,
}

impl Parse for Module {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let attributes = Attribute::parse_outer(input)?;
        let visibility = input.parse()?;
        let keyword = expect(input, Parse::parse, MODULE)?;
        // Which words are keywords depends on the caller's edition, so rustc judges the name.
        let name = expect(input, Ident::parse_any, MODULE)?;
        Ok(Self {
            attributes,
            visibility,
            keyword,
            name,
            request: input.parse()?,
        })
    }
}

/// `"path", allow(..), exclude(..)`
pub(crate) struct Request {
    pub(crate) path: LitStr,
    pub(crate) options: Punctuated<WrittenOption, Token![,]>,
}

impl Parse for Request {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let path = path(input)?;
        let options = Punctuated::parse_terminated(input)?;
        Ok(Self { path, options })
    }
}

/// `= "path", options`, or `, options` for the folder that the package's settings name.
pub(crate) struct ModuleRequest {
    pub(crate) path: Option<LitStr>,
    pub(crate) options: Punctuated<WrittenOption, Token![,]>,
}

impl Parse for ModuleRequest {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let has_path = !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none();
        let path = has_path.then(|| {
            expect(input, <Token![=]>::parse, MODULE)?;
            path(input)
        });
        Ok(Self {
            path: path.transpose()?,
            options: Punctuated::parse_terminated(input)?,
        })
    }
}

/// `"path"`
pub(crate) struct LonePath(pub(crate) LitStr);

impl Parse for LonePath {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let path = path(input)?;
        if !input.is_empty() {
            return Err(input.error("this macro takes only a path"));
        }
        Ok(Self(path))
    }
}

/// `name` or `name(value, ..)`
pub(crate) struct WrittenOption {
    pub(crate) name: Ident,
    pub(crate) list: Option<Group>,
}

impl Parse for WrittenOption {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let name = expect(input, Ident::parse_any, OPTION)?;
        let is_bare = input.is_empty() || input.peek(Token![,]);
        let list = (!is_bare).then(|| expect(input, Group::parse, OPTION));
        Ok(Self {
            name,
            list: list.transpose()?,
        })
    }
}

impl WrittenOption {
    /// The values of `name(a, b)`. `expected` is the message for anything else.
    pub(crate) fn names(&self, expected: &str) -> Result<Vec<Ident>> {
        self.values(Ident::parse_any, expected)
    }

    /// The values of `name("a", "b")`.
    pub(crate) fn strings(&self, expected: &str) -> Result<Vec<LitStr>> {
        self.values(<LitStr as Parse>::parse, expected)
    }

    /// The values of `name(a, "b")`.
    pub(crate) fn words(&self, expected: &str) -> Result<Vec<(String, Span)>> {
        let word = |input: ParseStream<'_>| match input.parse::<Option<LitStr>>()? {
            Some(text) => Ok((text.value(), text.span())),
            None => Ident::parse_any(input).map(|name| (name.to_string(), name.span())),
        };
        self.values(word, expected)
    }

    fn values<T>(&self, value: fn(ParseStream<'_>) -> Result<T>, expected: &str) -> Result<Vec<T>> {
        let Some(list) = &self.list else {
            let message = format!("`{}` takes a list in brackets; {expected}", self.name);
            return Err(Error::new(self.name.span(), message));
        };
        let values = |input: ParseStream<'_>| {
            let mut values = Vec::new();
            while !input.is_empty() {
                values.push(item(input, value, expected)?);
            }
            Ok(values)
        };
        values.parse2(list.stream())
    }
}

/// The literal keeps its own span even if a `macro_rules` forwarded it, and so names its own file.
fn path(input: ParseStream<'_>) -> Result<LitStr> {
    item(input, <LitStr as Parse>::parse, PATH)
}

/// One item of a list, with the comma that follows all but the last.
fn item<T>(
    input: ParseStream<'_>,
    parse: fn(ParseStream<'_>) -> Result<T>,
    expected: &str,
) -> Result<T> {
    let start = input.span();
    let item = expect(input, parse, expected)?;
    if !input.is_empty() && input.parse::<Token![,]>().is_err() {
        return Err(Error::new(start, expected));
    }
    Ok(item)
}

/// Parses with a message that shows what to write, where syn would name a kind of token.
fn expect<T>(
    input: ParseStream<'_>,
    parse: fn(ParseStream<'_>) -> Result<T>,
    expected: &str,
) -> Result<T> {
    let start = input.span();
    parse(input).map_err(|_| Error::new(start, expected))
}
