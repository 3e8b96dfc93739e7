//! A tool's schema, as a flat list of the places that take a value.

use serde_json::{Map, Value, json};

use crate::page::schema::{applicable, validator};
use crate::page::{Tool, is_plain_step};
use crate::words::{Vocabulary, stems};

const DEEPEST: usize = 5;
const MOST_SLOTS: usize = 60;

const VALUE_RULES: &str = "type pattern format minLength maxLength minimum maximum exclusiveMinimum exclusiveMaximum multipleOf";

/// One argument, or one value inside an argument.
#[derive(Debug)]
pub struct Slot {
    /// The keys and indices that lead to it.
    pub path: Vec<Value>,
    /// The last of those keys.
    pub name: String,
    /// The words of that name, in the singular.
    pub key: Vec<String>,
    /// The keywords that bear on its value.
    pub rules: Value,
    /// The values of its `enum`, if it has one.
    pub choices: Vec<Value>,
    /// Its `examples`, then its `default`.
    pub suggested: Vec<Value>,
    /// Its `default`.
    pub default: Option<Value>,
    /// Its description, or else its title.
    pub description: String,
    /// True if no call is valid without it.
    pub is_required: bool,
    /// True for a field of an argument that is valid with no other field.
    pub needs_no_sibling: bool,
    /// True for a form's field whose options are the ids of the app's records. They are then `suggested`, and no `choices`.
    pub offers_records: bool,
    test: Option<jsonschema::Validator>,
}

impl Slot {
    /// The slots of a tool, in the order of its schema.
    pub fn all_of(tool: &Tool) -> Vec<Self> {
        let mut slots = Self::collect(tool, Fields::Needed);
        if tool.form.is_some() {
            slots.iter_mut().for_each(Self::open_to_other_records);
        }
        slots
    }

    /// The slots that [`Self::all_of`] leaves out: the optional fields of an object that has required ones.
    pub fn optional_fields_of(tool: &Tool) -> Vec<Self> {
        let needed = Self::collect(tool, Fields::Needed);
        let mut slots = Self::collect(tool, Fields::All);
        slots.retain(|slot| needed.iter().all(|other| other.path != slot.path));
        slots
    }

    /// The slots of a tool if each `oneOf` and `anyOf` of objects had only its branch at `index`. `None` if none has so many.
    pub fn of_branch(tool: &Tool, index: usize) -> Option<Vec<Self>> {
        let mut narrowed = tool.clone();
        keep_branch(narrowed.input_schema.as_mut()?, index);
        (narrowed.input_schema != tool.input_schema).then(|| Self::all_of(&narrowed))
    }

    fn collect(tool: &Tool, fields: Fields) -> Vec<Self> {
        let mut slots = Vec::new();
        if let Some(root) = &tool.input_schema {
            collect(root, fields, root, Vec::new(), "", true, &mut slots);
        }
        slots
    }

    /// The options of a form's field may be the ids of the app's records, which differ with its data or with each load. They are then only examples.
    fn open_to_other_records(&mut self) {
        let mut ids = self.choices.clone();
        ids.retain(|choice| *choice != "");
        let is_a_word = |choice: &Value| choice.as_str().is_some_and(is_plain_step);
        self.offers_records = self.key.last().is_some_and(|word| word == "id")
            && !ids.is_empty()
            && !ids.iter().any(is_a_word);
        if self.offers_records {
            (self.suggested, self.choices, self.test) = (ids, Vec::new(), None);
        }
    }

    /// Its JSON type, or `""` if the schema gives none.
    pub fn kind(&self) -> &str {
        self.rules["type"].as_str().unwrap_or_default()
    }

    /// True if the schema allows this value here.
    pub fn fits(&self, value: &Value) -> bool {
        *value != ""
            && (self.choices.is_empty() || self.choices.contains(value))
            && self.test.as_ref().is_none_or(|test| test.is_valid(value))
    }

    /// Whether it takes the identifier of something, which cannot be made up.
    pub fn is_identifier(&self) -> bool {
        // A `postCode` is a plain value, and a `postId` is not.
        let may_be_plain = self
            .key
            .last()
            .is_some_and(|last| ["code", "number", "token"].contains(&last.as_str()));
        self.choices.is_empty()
            && Vocabulary::Identifier.ends(&self.key)
            && !(may_be_plain && Vocabulary::NoIdentifier.is_in(&self.key))
    }

    /// The name of the argument that it is, or lies in.
    pub fn argument(&self) -> &str {
        self.path[0].as_str().unwrap_or_default()
    }

    /// Its place in the arguments, as a JSON Pointer.
    pub fn pointer(&self) -> String {
        let step = |step: &Value| {
            step.as_str().map_or_else(
                || step.to_string(),
                |key| key.replace('~', "~0").replace('/', "~1"),
            )
        };
        self.path
            .iter()
            .map(|one| "/".to_owned() + &step(one))
            .collect()
    }

    /// Sets its value in `arguments`.
    pub fn put(&self, arguments: &mut Value, value: Value) {
        let mut place = arguments;
        for step in &self.path {
            place = match step.as_u64().map(|index| index as usize) {
                None => &mut place[step.as_str().unwrap_or_default()],
                Some(index) => {
                    let mut items = place.as_array_mut().map(std::mem::take).unwrap_or_default();
                    items.resize(items.len().max(index + 1), Value::Null);
                    *place = items.into();
                    &mut place[index]
                }
            };
        }
        *place = value;
    }
}

fn keep_branch(schema: &mut Value, index: usize) {
    let is_an_object = |branch: &&Value| branch.get("properties").or(branch.get("$ref")).is_some();
    for (keyword, inner) in schema.as_object_mut().into_iter().flatten() {
        let mut objects = inner.as_array().into_iter().flatten().filter(is_an_object);
        if ["oneOf", "anyOf"].contains(&keyword.as_str())
            && let Some(branch) = objects.nth(index)
        {
            *inner = json!([branch]);
        } else {
            keep_branch(inner, index);
        }
    }
}

/// Which fields of an object inside an argument get a slot.
#[derive(Clone, Copy, PartialEq)]
enum Fields {
    Needed,
    All,
}

fn collect(
    root: &Value,
    fields: Fields,
    schema: &Value,
    path: Vec<Value>,
    name: &str,
    is_required: bool,
    slots: &mut Vec<Slot>,
) {
    let schemas = applicable(root, &[schema]).unwrap_or_default();
    let keyword = |name: &str| schemas.iter().find_map(|schema| schema.get(name));
    let listed = |name: &str| {
        keyword(name)
            .and_then(Value::as_array)
            .cloned()
            .unwrap_or_default()
    };
    let kinds = schemas.iter().filter_map(|schema| schema.get("type"));
    let mut kinds = kinds.flat_map(|kind| {
        kind.as_array()
            .map_or(std::slice::from_ref(kind), Vec::as_slice)
    });
    let kind = kinds.find(|kind| **kind != "null");
    let below = |step: Value| [&path[..], &[step]].concat();
    let properties = keyword("properties")
        .and_then(Value::as_object)
        .filter(|fields| !fields.is_empty());
    let description = keyword("description")
        .or(keyword("title"))
        .and_then(Value::as_str)
        .unwrap_or_default();
    let first = slots.len();
    if path.len() > DEEPEST || first >= MOST_SLOTS {
        return;
    } else if let Some(properties) = properties {
        let required = listed("required");
        for (key, schema) in properties {
            let is_named = required.iter().any(|name| name == key);
            // An object that is given at all has something in it.
            let is_given = is_named || required.is_empty() && !path.is_empty();
            if is_given || path.is_empty() || fields == Fields::All {
                let is_needed = is_required && is_given;
                collect(
                    root,
                    fields,
                    schema,
                    below(key.as_str().into()),
                    key,
                    is_needed,
                    slots,
                );
            }
        }
        if path.len() == 1 && required.len() <= 1 && fields == Fields::Needed {
            for slot in &mut slots[first..] {
                slot.needs_no_sibling = slot.path.len() == 2;
            }
        }
        return;
    } else if path.is_empty() {
        return;
    } else if kind.is_some_and(|kind| kind == "array") {
        let length = keyword("minItems")
            .and_then(Value::as_u64)
            .unwrap_or(1)
            .clamp(1, 10);
        let items = keyword("items").filter(|items| items.is_object());
        for index in 0..length {
            collect(
                root,
                fields,
                items.unwrap_or(&json!({})),
                below(index.into()),
                name,
                is_required,
                slots,
            );
        }
        let given = listed("examples")
            .into_iter()
            .chain(keyword("default").cloned());
        let given = Vec::from_iter(given.filter_map(|list| list.get(0).cloned()));
        for slot in slots[first..].iter_mut().filter(|slot| slot.name == name) {
            slot.description = format!("{} {description}", slot.description);
            slot.suggested.extend(given.clone());
        }
        return;
    }
    let mut rules = Map::from_iter(
        VALUE_RULES
            .split(' ')
            .filter_map(|name| Some((name.to_owned(), keyword(name)?.clone()))),
    );
    rules.remove("type");
    rules.extend(kind.map(|kind| ("type".to_owned(), kind.clone())));
    let choices = schemas.iter().flat_map(|schema| {
        let listed = schema.get("enum").and_then(Value::as_array);
        listed.into_iter().flatten().chain(schema.get("const"))
    });
    let mut distinct = Vec::new();
    for choice in choices.take(200).filter(|choice| !choice.is_null()) {
        if !distinct.contains(choice) {
            distinct.push(choice.clone());
        }
    }
    let rules = Value::Object(rules);
    let (mut key, opening) = (stems(name), stems(description));
    if opening
        .iter()
        .take(4)
        .any(|word| word == "id" || word == "identifier")
        && !Vocabulary::Identifier.is_in(&key)
        && !opening.iter().any(|word| word == "name")
    {
        key.push("id".to_owned());
    }
    slots.push(Slot {
        path,
        name: name.to_owned(),
        key,
        test: validator(&rules),
        rules,
        choices: distinct,
        offers_records: false,
        suggested: listed("examples")
            .into_iter()
            .chain(keyword("default").cloned())
            .collect(),
        default: keyword("default").cloned(),
        description: description.to_owned(),
        is_required,
        needs_no_sibling: false,
    });
}
