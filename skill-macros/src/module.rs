//! An `include_skills!` module and its items.

use std::collections::BTreeMap;

use include_skill_compiler::Checked;
use include_skill_format::text::printable;
use include_skill_format::{Data, fields, sort};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Attribute, Meta};

use crate::input::Module;
use crate::options::Extras;
use crate::problems::Problems;
use crate::{emit, idents};

/// What stands before the module's braces.
pub(crate) fn header(module: &Module) -> TokenStream {
    let Module {
        attributes,
        visibility,
        keyword,
        name,
        request: _,
    } = module;
    // `#[doc = ".."]`, as a doc comment arrives, and not `#[doc(alias = "..")]`.
    let is_doc = |attribute: &Attribute| matches!(&attribute.meta, Meta::NameValue(pair) if pair.path.is_ident("doc"));
    let doc = (!attributes.iter().any(is_doc))
        .then(|| quote!(#[doc = "Skills that were checked and embedded at build time."]));
    quote!(#doc #(#attributes)* #visibility #keyword #name)
}

/// `span` is that of the path in the macro's call.
pub(crate) fn items(
    mut reports: Vec<Checked>,
    extras: &Extras,
    span: Span,
    problems: &mut Problems,
) -> TokenStream {
    sort::by(&mut reports, |a, b| name(a).cmp(name(b)));
    // The names point at the path, and are the macro's own: a skill that is unused is not dead code.
    let name_span = Span::call_site().located_at(span);
    let mut owners = BTreeMap::new();
    let mut items = TokenStream::new();
    let mut constants = Vec::new();
    for mut report in reports {
        let name = name(&report).to_owned();
        let constant = idents::constant(&name, name_span);
        let has_arguments = report
            .data()
            .is_some_and(|skill| !skill.list("arguments", fields::arguments).is_empty());
        let structure = has_arguments.then(|| idents::structure(&name, name_span));
        let is_free = claim(&mut owners, ("constant", &constant), &name, &mut report)
            && structure
                .as_ref()
                .is_none_or(|item| claim(&mut owners, ("struct", item), &name, &mut report));
        problems.diagnostics(&report, span);
        if !is_free {
            continue;
        }
        // A skill with errors keeps its items, so that their uses add no errors of their own.
        let value = emit::skill(&report, extras, span, problems).unwrap_or_else(emit::placeholder);
        let doc = doc(report.data().map_or("", Data::description));
        items.extend(quote! {
            #[doc = #doc]
            pub const #constant: __p::Skill = #value;
        });
        if let Some((skill, structure)) = report.data().zip(structure) {
            let fields = fields(skill, span, problems);
            items.extend(typed_call(skill, &constant, &structure, &fields));
        }
        constants.push(constant);
    }
    items.extend(all(&constants));
    items
}

pub(crate) fn all(constants: &[Ident]) -> TokenStream {
    let count = constants.len();
    // Items have no hygiene, so the static has a name that no skill's constant can have.
    quote! {
        #[doc = "Every skill of this module, sorted by name."]
        pub const ALL: __p::SkillSet = {
            static __skills: [__p::Skill; #count] = [#(#constants),*];
            __p::SkillSet { __skills: __p::Skills::Static(&__skills) }
        };
    }
}

/// A skill whose name cannot be read goes by its folder.
fn name(report: &Checked) -> &str {
    let folder = || report.path.parent()?.file_name()?.to_str();
    report.name().or_else(folder).unwrap_or_default()
}

/// Takes an item's name for a skill, or reports the skill that has it.
fn claim(
    owners: &mut BTreeMap<String, String>,
    (kind, item): (&str, &Ident),
    name: &str,
    report: &mut Checked,
) -> bool {
    let item = format!("{kind} `{item}`");
    let Some(owner) = owners.get(&item) else {
        owners.insert(item, name.to_owned());
        return true;
    };
    // The compiler has already reported two skills of one name.
    if owner != name {
        report.clash(&format!(
            "the skills `{owner}` and `{name}` would both be the {item}"
        ));
    }
    false
}

/// Each argument with its field, but for those whose field is taken.
fn fields<'a>(skill: Data<'a>, span: Span, problems: &mut Problems) -> Vec<(&'a str, Ident)> {
    let mut owners = BTreeMap::new();
    let mut fields = Vec::new();
    for name in skill.list("arguments", fields::arguments) {
        let field = idents::field(name, Span::call_site().located_at(span));
        if let Some(other) = owners.insert(field.to_string(), name.to_owned()) {
            let skill = printable(skill.name());
            let message = format!(
                "the arguments `{other}` and `{name}` of `{skill}` would be one field; rename one"
            );
            problems.error(span, message);
        } else {
            fields.push((name, field));
        }
    }
    fields
}

fn typed_call(
    skill: Data<'_>,
    constant: &Ident,
    structure: &Ident,
    fields: &[(&str, Ident)],
) -> TokenStream {
    let (names, fields): (Vec<&str>, Vec<Ident>) = fields.iter().cloned().unzip();
    // Derives name the struct without a path, so a parameter of its name would hide it.
    let is_taken = structure.to_string().starts_with('T');
    let letter = if is_taken { 'A' } else { 'T' };
    let parameters: Vec<Ident> = (0..fields.len())
        .map(|index| format_ident!("{letter}{index}"))
        .collect();
    let bounded = quote!(#(#parameters: ::core::convert::Into<__p::Argument>),*);
    let full_type = quote!(self::#structure<#(#parameters),*>);
    let field_docs = names.iter().map(|name| format!("The `{name}` argument."));
    let doc = format!(
        "A call of [`{constant}`](const@{constant}), with all its arguments.\n\n{}",
        doc(skill.description())
    );
    // Only where it is needed, since a crate may `forbid` the lint.
    let allow = fields
        .iter()
        .any(|field| field.to_string().starts_with("r#_"))
        .then(|| quote!(#[allow(clippy::pub_underscore_fields)]));
    let typed = Ident::new("typed", Span::mixed_site());
    quote! {
        #[doc = #doc]
        #allow
        #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug)]
        pub struct #structure<#(#parameters),*> {
            #(#[doc = #field_docs] pub #fields: #parameters,)*
        }

        impl<#bounded> #full_type {
            #[doc = "The call that these arguments make."]
            pub fn call(self) -> __p::Call {
                self::#constant.call() #(.arg(#names, self.#fields))*
            }
        }

        impl<#bounded> ::core::convert::From<#full_type> for __p::Call {
            fn from(#typed: #full_type) -> Self {
                #typed.call()
            }
        }
    }
}

/// A description as Markdown that shows it as it is: never a link, HTML or a doctest.
fn doc(description: &str) -> String {
    let mut doc = String::with_capacity(description.len());
    for character in printable(&description.replace(['\n', '\t'], " ")).chars() {
        if matches!(
            character,
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '#' | '&' | '~' | '|' | '/'
        ) {
            doc.push('\\');
        }
        doc.push(character);
    }
    doc
}
