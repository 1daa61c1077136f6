//! `session`: one JSON request a line on stdin, one JSON reply a line on stdout, with models kept loaded.

use std::io::{self, BufRead, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde_json::{Value, json};

use crate::context::Context;
use crate::failure::{Exit, Failure, Result};
use crate::operations::{Call, Front, OPERATIONS};
use crate::ui::print_json;

const MAX_LINE_BYTES: usize = 4 << 20;
const EXPECTED: &str = r#"send one JSON object a line, such as {"id": 1, "op": "search", "query": "backups"}"#;

/// Answers until stdin ends. A bad request gets an error reply, and the session goes on.
pub(crate) fn serve(context: &Context) -> Result {
    let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(io::stdin().lock());
    let mut input = io::BufReader::new(decoded);
    let mut line = Vec::new();
    loop {
        line.clear();
        if (&mut input).take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        let request = if line.len() > MAX_LINE_BYTES && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            Err(Failure::new(Exit::Other, format!("the request is longer than the limit of {MAX_LINE_BYTES} bytes"))
                .with_hint(EXPECTED))
        } else if line.trim_ascii().is_empty() {
            continue;
        } else {
            docent_base::mend_surrogates(&mut line);
            serde_json::from_slice::<Value>(&line)
                .map_err(|error| Failure::new(Exit::Other, error.to_string()).with_hint(EXPECTED))
        };
        let id = request.as_ref().map_or(Value::Null, |request| request["id"].clone());
        print_json(&match request.and_then(|request| answer(context, request)) {
            Ok(result) => json!({"id": id, "ok": true, "result": result}),
            Err(Failure { exit, message, hint, .. }) => {
                let mut error = json!({"exit_code": exit as u8, "message": message});
                hint.into_iter().for_each(|hint| error["hint"] = hint.into());
                json!({"id": id, "ok": false, "error": error})
            }
        })?;
    }
}

fn answer(context: &Context, request: Value) -> Result<Value> {
    let Value::Object(mut object) = request else {
        return Err(Failure::new(Exit::Other, "invalid session request payload").with_hint(EXPECTED));
    };
    object.remove("id");
    let Some(Value::String(name)) = object.remove("op") else {
        return Err(Failure::new(Exit::Other, "invalid session request field 'op'").with_hint(EXPECTED));
    };
    let Some(operation) = OPERATIONS.iter().find(|operation| operation.name == name) else {
        let known = OPERATIONS.each_ref().map(|operation| operation.name).join(", ");
        return Err(Failure::new(Exit::Other, format!("unsupported session operation: {name}"))
            .with_hint(format!("the operations are {known}")));
    };
    // docctl refuses this one null.
    let has_null_count = name == "search" && object.get("top_k").is_some_and(Value::is_null);
    let fields = operation.fields(object, Front::Session);
    if has_null_count {
        return Err(fields.invalid("top_k", "it cannot be null"));
    }
    // Unknown fields are ignored, but this one is a filter on the command line.
    if fields.has("path") && !operation.writes {
        context.ui.warn("a session ignores `path`; the filter for a folder or glob is `path_glob`");
    }
    let workspace = context.workspace()?;
    let answer = operation.answer(&Call { fields, workspace: &workspace, ui: &context.ui })?;
    if answer.has_backlog {
        crate::backlog::finish_in_background(&workspace);
    }
    Ok(answer.reply)
}
