//! `session`: one JSON request a line on stdin, one JSON reply a line on stdout, with models kept loaded.

use std::io::{self, BufRead, Read};

use docent_documents::{Filters, Kinds};
use docent_project::{AskRequest, Claim, SkillSearchRequest};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde_json::{Value, json};

use crate::context::Context;
use crate::failure::{Exit, Failure, Result};
use crate::fields::Fields;
use crate::ui::{print_json, to_json};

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
        print_json(&match request.and_then(|request| answer(context, &request)) {
            Ok(result) => json!({"id": id, "ok": true, "result": result}),
            Err(Failure { exit, message, hint }) => {
                let mut error = json!({"exit_code": exit as u8, "message": message});
                hint.into_iter().for_each(|hint| error["hint"] = hint.into());
                json!({"id": id, "ok": false, "error": error})
            }
        })?;
    }
}

fn answer(context: &Context, request: &Value) -> Result<Value> {
    let object = request
        .as_object()
        .ok_or_else(|| Failure::new(Exit::Other, "invalid session request payload").with_hint(EXPECTED))?;
    let fields = Fields { object, kind: "session request" };
    let operation: String = fields.required("op")?;
    let workspace = context.workspace()?;
    // Unknown fields are ignored, but this one is a filter on the command line.
    if object.contains_key("path") {
        context.ui.warn("a session ignores `path`; the filter for a folder or glob is `path_glob`");
    }
    Ok(match operation.as_str() {
        "search" if object.get("top_k").is_some_and(Value::is_null) => {
            return Err(fields.invalid("top_k", "it cannot be null"));
        }
        "search" => {
            let reply = workspace.index()?.search(&fields.search("top_k")?)?;
            reply.warnings().for_each(|warning| context.ui.warn(warning));
            to_json(&reply)
        }
        "show" => to_json(&workspace.index()?.show(&fields.text("chunk_id")?, fields.optional("context")?)?),
        "ask" => {
            let count_name = if object.contains_key("limit") { "limit" } else { "top_k" };
            let refresh = fields.optional("refresh")?.unwrap_or(true);
            to_json(&workspace.ask(&AskRequest { search: fields.search(count_name)?, refresh })?)
        }
        "skill_search" => {
            let request =
                SkillSearchRequest { top_k: fields.count("top_k")?, ..SkillSearchRequest::new(fields.text("query")?) };
            let reply = workspace.skill_search(&request)?;
            reply.warnings.iter().for_each(|warning| context.ui.warn(warning));
            to_json(&reply)
        }
        "verify" => to_json(&workspace.verify(&fields.required::<Vec<Claim>>("citations")?)?),
        "stats" => to_json(&workspace.index()?.stats(Kinds::Document)?),
        "catalog" => to_json(&workspace.index()?.catalog(&Filters::default())?),
        "doctor" => to_json(&workspace.index_as_found()?.doctor()),
        _ => {
            let failure = Failure::new(Exit::Other, format!("unsupported session operation: {operation}"));
            return Err(failure
                .with_hint("the operations are search, show, stats, catalog, doctor, ask, skill_search and verify"));
        }
    })
}
