//! What running a statement of a module may do besides binding its names.
//!
//! It follows calls into the project's functions. A method is looked for in the classes that have come up so far,
//! and else in all. What cannot be followed, such as a call to a library, is an *unseen* effect.

use rustc_hash::FxHashSet;

use super::harmless::{is_below, is_harmless, is_harmless_method, is_mutator, makes_its_own};
use super::program::{File, Meaning, Program};
use crate::language::python::syntax::{Function, How, Item, ItemKind, Root, Use};
use crate::language::syntax::own_name;

/// What these assign to their first parameter is new with it.
const CONSTRUCTORS: [&str; 5] = ["__new__", "__init__", "__post_init__", "__init_subclass__", "__set_name__"];

#[derive(Default)]
pub(super) struct Effects<'a> {
    /// The globals whose values it may change, each with its file.
    pub changed: Vec<(&'a str, String)>,
    /// The first unseen effect, as in "calls django.urls.path".
    pub unseen: Option<String>,
}

impl Effects<'_> {
    pub fn is_empty(&self) -> bool {
        self.changed.is_empty() && self.unseen.is_none()
    }
}

pub(super) struct Evaluation<'p, 'a> {
    program: &'p Program<'a>,
    /// More names of libraries that only make values.
    harmless: &'p [&'p str],
    effects: Effects<'a>,
    /// The addresses of the items and functions that have been met, each with how.
    met: FxHashSet<(usize, &'static str)>,
    functions_ahead: Vec<(File<'a>, &'a Function)>,
    classes: Vec<(File<'a>, &'a Item)>,
    methods: Vec<&'a str>,
    /// What the code was given or has read. Any of it may be what `has_loose_store` changes.
    values: Vec<(File<'a>, &'a Item)>,
    has_loose_store: bool,
    /// Whether the code at hand has made an object whose methods are called.
    is_calling_methods: bool,
}

impl<'p, 'a> Evaluation<'p, 'a> {
    pub fn new(program: &'p Program<'a>, harmless: &'p [&'p str]) -> Self {
        let (effects, met, functions_ahead, classes, methods, values) = Default::default();
        Self {
            program,
            harmless,
            effects,
            met,
            functions_ahead,
            classes,
            methods,
            values,
            has_loose_store: false,
            is_calling_methods: false,
        }
    }

    pub fn finish(mut self) -> Effects<'a> {
        while let Some((file, function)) = self.functions_ahead.pop().or_else(|| self.next_method()) {
            for used in &function.uses.all {
                self.used(file, used, Some(function), true);
            }
        }
        if self.has_loose_store {
            for (file, item) in std::mem::take(&mut self.values) {
                self.change_item(file, item);
            }
        }
        self.effects
    }

    fn is_new<T>(&mut self, thing: &T, how: &'static str) -> bool {
        self.met.insert((std::ptr::from_ref(thing).addr(), how))
    }

    fn unseen(&mut self, what: String) {
        self.effects.unseen.get_or_insert(what);
    }

    /// Runs a statement, or the header of a definition.
    pub fn item(&mut self, file: File<'a>, item: &'a Item) {
        if self.is_new(item, "run") {
            let calls =
                item.uses.all.iter().any(|used| matches!(used.how, How::Called | How::Decorator | How::Base));
            for used in &item.uses.all {
                self.used(file, used, None, calls);
            }
        }
    }

    /// Runs the header of a test. A lambda there is a value for the test itself to call.
    pub fn test_header(&mut self, file: File<'a>, test: &'a Item) {
        for used in test.uses.all.iter().filter(|used| !used.is_deferred) {
            self.used(file, used, None, true);
        }
    }

    /// Runs a function, and those that it defines.
    pub fn function(&mut self, file: File<'a>, function: &'a Function) {
        let lines = function.lines.0..=function.lines.1;
        for inner in file.outline.functions.iter().filter(|inner| lines.contains(&inner.lines.0)) {
            if self.is_new(inner, "call") {
                self.functions_ahead.push((file, inner));
            }
        }
    }

    /// `may_call` says that a function which is only mentioned may be called by other code.
    fn used(&mut self, file: File<'a>, used: &'a Use, function: Option<&'a Function>, may_call: bool) {
        let is_call = matches!(used.how, How::Called | How::Decorator);
        let owner = used.path.rsplit_once('.').map(|(owner, _)| owner);
        let target = match used.how {
            How::Text | How::Annotation | How::Compared => return,
            How::Assigned | How::Filled => Some(used.path.as_str()),
            _ if is_call && is_mutator(used.last()) => owner,
            _ => None,
        };
        let meanings =
            if used.root == Root::Global { self.program.meanings(file, &used.path) } else { Vec::new() };
        // In a function, a name that is no global belongs to an enclosing function or a comprehension.
        if meanings.iter().all(|meaning| matches!(meaning, Meaning::Missing)) {
            if let Some(target) = target {
                self.change_local(file, used, target, function);
            }
            if is_call && owner.is_some() {
                self.method(used.last());
            }
            return;
        }
        for meaning in meanings {
            match meaning {
                Meaning::Library(name) if target.is_some() && !(is_call && self.is_harmless(&name)) => {
                    self.unseen(format!("changes {name}"));
                }
                Meaning::Library(name)
                    if used.how == How::Base
                        && !self.is_calling_methods
                        && self.program.is_plain_class(&name, true) => {}
                // It may still change what it is given.
                Meaning::Library(name)
                    if used.how == How::Called
                        && !self.is_calling_methods
                        && self.program.is_plain_class(&name, false) =>
                {
                    self.has_loose_store |= !self.is_harmless(&name);
                }
                Meaning::Library(name) if (is_call || used.how == How::Base) && !self.is_harmless(&name) => {
                    let verb = if is_call { "calls" } else { "derives from" };
                    self.unseen(format!("{verb} {}", name.trim_start_matches("builtins.")));
                }
                Meaning::Item(home, item, rest) => {
                    if target.is_some() && !(item.kind == ItemKind::Function && is_call) {
                        self.change_item(home, item);
                    }
                    if is_call && !rest.is_empty() {
                        self.method(used.last());
                    }
                    if may_call {
                        self.value(home, item, used.how, function.is_none());
                    }
                }
                Meaning::Module(stem) if target.is_some() => {
                    self.unseen(format!("changes the module {stem}"))
                }
                _ => {}
            }
        }
    }

    fn is_harmless(&self, name: &str) -> bool {
        is_harmless(name) || self.harmless.iter().any(|top| is_below(name, top))
    }

    fn value(&mut self, file: File<'a>, item: &'a Item, how: How, is_in_statement: bool) {
        let is_call = matches!(how, How::Called | How::Decorator);
        match item.kind {
            ItemKind::Class => {
                if how == How::Passed && is_in_statement {
                    self.values.push((file, item));
                }
                if is_call || is_in_statement {
                    self.class(file, item, is_call || self.is_calling_methods);
                }
            }
            ItemKind::Function => {
                self.item(file, item);
                for function in file.functions_in(item) {
                    self.function(file, function);
                }
            }
            _ if item.is_constant => {}
            _ => {
                if !is_call && (is_in_statement || item.is_container) {
                    self.values.push((file, item));
                }
                // What made it tells whose code its methods are.
                if (is_call || is_in_statement) && self.is_new(item, if is_call { "called" } else { "made" })
                {
                    let outer = self.is_calling_methods;
                    self.is_calling_methods |= is_call;
                    for used in
                        item.uses.all.iter().filter(|used| !matches!(used.how, How::Assigned | How::Filled))
                    {
                        self.used(file, used, None, true);
                    }
                    self.is_calling_methods = outer;
                    for function in file.functions_in(item) {
                        self.function(file, function);
                    }
                }
            }
        }
    }

    /// Notes that there may be objects of a class or of its subclasses. `is_made` says that one is made now.
    fn class(&mut self, file: File<'a>, class: &'a Item, is_made: bool) {
        if !self.is_new(class, if is_made { "instance" } else { "class" }) {
            return;
        }
        self.classes.push((file, class));
        let is_metaclass = class.arguments.iter().any(|base| base == "type" || base.ends_with("Meta"));
        let hooks: &[_] = if is_made || is_metaclass { &CONSTRUCTORS } else { &CONSTRUCTORS[3..] };
        for member in class.members.iter().filter(|member| hooks.contains(&member.own_name())) {
            for function in file.functions_in(member) {
                self.function(file, function);
            }
        }
        for base in class.uses.all.iter().filter(|used| used.how == How::Base) {
            for meaning in self.program.meanings(file, &base.path) {
                match meaning {
                    Meaning::Item(home, item, _) if item.kind == ItemKind::Class => {
                        self.class(home, item, is_made)
                    }
                    _ => {
                        // To make an object is to call the base's code.
                        let outer = self.is_calling_methods;
                        self.is_calling_methods |= is_made;
                        self.used(file, base, None, true);
                        self.is_calling_methods = outer;
                    }
                }
            }
        }
    }

    fn method(&mut self, name: &'a str) {
        if !self.methods.contains(&name) {
            self.methods.push(name);
        }
    }

    /// Looks for the methods that are called, once no other function is ahead.
    fn next_method(&mut self) -> Option<(File<'a>, &'a Function)> {
        let mut strangers = Vec::new();
        for name in self.methods.clone() {
            let members = self
                .classes
                .iter()
                .flat_map(|&(file, class)| class.members.iter().map(move |one| (file, one)));
            let known =
                Vec::from_iter(members.filter(|(_, member)| member.binds.iter().any(|own| own == name)));
            if known.is_empty() && !is_harmless_method(name) && !is_mutator(name) {
                strangers.push(name);
            }
            for (file, member) in known {
                self.value(file, member, How::Called, false);
            }
        }
        // Those functions may bring up more classes.
        if !self.functions_ahead.is_empty() {
            strangers.clear();
        }
        for name in strangers {
            let files = self.program.files_with(&[name]).into_iter().flatten();
            let classes = files.flat_map(|file| file.items().map(move |class| (file, class)));
            let members = classes.flat_map(|(file, class)| class.members.iter().map(move |one| (file, one)));
            let found =
                Vec::from_iter(members.filter(|(_, member)| member.binds.iter().any(|own| own == name)));
            if found.is_empty() {
                self.unseen(format!("calls the method {name} of some object"));
            }
            for (file, member) in found {
                self.value(file, member, How::Called, false);
            }
        }
        self.functions_ahead.pop()
    }

    fn change_local(&mut self, file: File<'a>, used: &Use, target: &str, function: Option<&'a Function>) {
        let mut parts = target.split('.');
        let (_, attribute) = (parts.next(), parts.next());
        match (used.root, function) {
            (Root::Global, None) if file.binders(used.first()).is_empty() => {
                self.unseen(format!("changes {target}"))
            }
            (Root::Fresh, _) => {}
            (_, _) if used.how == How::Assigned && attribute.is_none() => {}
            (Root::First, Some(function)) if let Some(class) = class_around(file, function) => {
                let is_of_class = class.members.iter().any(|member| {
                    member.kind == ItemKind::Statement
                        && !member.is_constant
                        && member.binds.iter().any(|name| Some(name.as_str()) == attribute)
                });
                let is_plain = used.how == How::Assigned && parts.next().is_none();
                let is_constructor = CONSTRUCTORS.contains(&own_name(&function.name));
                let is_on_class = used.first() != "self" || attribute == Some("__class__");
                if (is_of_class && !is_plain) || (is_on_class && !(is_constructor && is_plain)) {
                    self.change_item(file, class);
                }
                self.has_loose_store |= !is_constructor;
            }
            _ => {
                self.has_loose_store = true;
                // The local may hold any object that its function has read.
                let read = function.into_iter().flat_map(|function| &function.uses.all);
                for other in read.filter(|other| other.root == Root::Global && other.how == How::Read) {
                    for meaning in self.program.meanings(file, &other.path) {
                        if let Meaning::Item(home, item, _) = meaning
                            && !item.is_definition()
                            && !item.is_constant
                        {
                            self.values.push((home, item));
                        }
                    }
                }
            }
        }
    }

    /// Changes what an item binds, and what that may share with the values that it was made from.
    fn change_item(&mut self, file: File<'a>, item: &'a Item) {
        if !self.is_new(item, "change") {
            return;
        }
        let top = file.class_of(item).unwrap_or(item);
        self.effects.changed.extend(top.binds.iter().map(|name| (file.path, name.clone())));
        for used in
            item.uses.all.iter().filter(|used| used.root == Root::Global && item.kind != ItemKind::Function)
        {
            for meaning in self.program.meanings(file, &used.path) {
                match (meaning, used.how) {
                    (_, How::Text | How::Annotation) => {}
                    (Meaning::Library(name), _)
                        if !makes_its_own(&name)
                            && !self.program.is_plain_class(&name, used.how == How::Base) =>
                    {
                        self.unseen(format!("changes {}, which comes from {name}", top.binds.join(", ")));
                    }
                    (Meaning::Item(_, origin, _), How::Passed) if origin.is_definition() => {}
                    (Meaning::Item(home, origin, _), How::Read | How::Passed | How::CalledLater)
                        if !origin.is_constant =>
                    {
                        self.change_item(home, origin);
                    }
                    // It may have come out of anything that the function can reach.
                    (Meaning::Item(home, origin, _), How::Called) if origin.kind == ItemKind::Function => {
                        self.has_loose_store = true;
                        self.value(home, origin, How::Called, false);
                    }
                    _ => {}
                }
            }
        }
    }
}

fn class_around<'a>(file: File<'a>, function: &Function) -> Option<&'a Item> {
    let has_it = |class: &&Item| class.members.iter().any(|member| member.name == function.name);
    file.items().filter(|class| class.holds_line(function.lines.0)).find(has_it)
}
