//! Skills and their files as `skill://ID/FILE` resources, and as manifests under the skills extension.

use base64::prelude::{BASE64_STANDARD, Engine};
use docent_skills::{Library, Skill};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rmcp::ErrorData;
use rmcp::model::{
    self, GetSkillResult, ListResourcesResult, ListSkillsResult, ReadResourceResult, Resource, ResourceContents,
    SKILL_MD, SkillResource, SkillResources,
};
use serde_json::json;

const SCHEME: &str = "skill://";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const SKILLS_PER_PAGE: usize = 100;

pub(super) fn list(library: &Library, cursor: Option<&str>) -> Result<ListResourcesResult, ErrorData> {
    let (skills, next_cursor) = page(library, cursor)?;
    let mut resources = Vec::new();
    for skill in skills {
        let own = Resource::new(uri(skill, SKILL_MD), &skill.name).with_description(&skill.description);
        resources.push(own.with_mime_type("text/markdown"));
        // The files of a skill inside this one's folder are listed with that skill.
        let files =
            skill.files().into_iter().map(|file| Resource::new(uri(skill, &file), format!("{}/{file}", skill.id)));
        resources
            .extend(files.filter(|file| locate(library, &file.uri).is_some_and(|(owner, _)| owner.id == skill.id)));
    }
    let mut result = ListResourcesResult::with_all_items(resources);
    result.next_cursor = next_cursor;
    Ok(result)
}

pub(super) fn read(library: &Library, uri: &str) -> Result<ReadResourceResult, ErrorData> {
    let missing =
        |why: &str| ErrorData::resource_not_found(format!("cannot read {uri}: {why}"), Some(json!({"uri": uri})));
    let (skill, file) = locate(library, uri).ok_or_else(|| missing("it is not in an enabled skill"))?;
    let contents = match String::from_utf8(skill.read_file(&file).map_err(|problem| missing(&problem.message))?) {
        Ok(text) => ResourceContents::text(text, uri).with_mime_type(if file.ends_with(".md") {
            "text/markdown"
        } else {
            "text/plain"
        }),
        Err(binary) => ResourceContents::blob(BASE64_STANDARD.encode(binary.as_bytes()), uri)
            .with_mime_type("application/octet-stream"),
    };
    Ok(ReadResourceResult::new(vec![contents]))
}

/// The extension has no place for a skill whose name is not its folder's. Those are plain resources only.
pub(super) fn list_manifests(library: &Library, cursor: Option<&str>) -> Result<ListSkillsResult, ErrorData> {
    let (skills, next_cursor) = page(library, cursor)?;
    let mut result = ListSkillsResult::with_all_items(skills.iter().filter_map(|skill| manifest(skill).ok()).collect());
    result.next_cursor = next_cursor;
    Ok(result)
}

pub(super) fn get_manifest(library: &Library, uri: &str) -> Result<GetSkillResult, ErrorData> {
    let found = locate(library, uri).filter(|(skill, _)| self::uri(skill, SKILL_MD) == uri);
    let manifest =
        found.ok_or_else(|| "no enabled skill has this address".into()).and_then(|(skill, _)| manifest(skill));
    manifest
        .map(GetSkillResult::new)
        .map_err(|why| ErrorData::invalid_params(format!("{uri}: {why}"), Some(json!({"uri": uri}))))
}

fn manifest(skill: &Skill) -> Result<model::Skill, String> {
    let file = skill.read().map_err(|problem| problem.to_string())?;
    let frontmatter = serde_json::from_value(file.frontmatter).map_err(|error| error.to_string())?;
    let digest = |name: String| Some(SkillResource::from_bytes(uri(skill, &name), &skill.read_file(&name).ok()?));
    let files = [SKILL_MD.into()].into_iter().chain(skill.files()).filter_map(digest).collect();
    let manifest = model::Skill::new(uri(skill, SKILL_MD), frontmatter, SkillResources::Files(files));
    manifest.validate().map_err(|error| error.to_string())?;
    Ok(manifest)
}

/// A cursor is the address of the last skill given, so it survives a change in the library.
fn page<'a>(library: &'a Library, cursor: Option<&str>) -> Result<(&'a [Skill], Option<String>), ErrorData> {
    let last = cursor
        .map(|cursor| cursor.strip_prefix(SCHEME).ok_or_else(|| ErrorData::invalid_params("unknown cursor", None)));
    let start = last.transpose()?.map_or(0, |last| library.skills().partition_point(|skill| *skill.id <= *last));
    let rest = &library.skills()[start..];
    Ok(match rest.get(..SKILLS_PER_PAGE).filter(|_| rest.len() > SKILLS_PER_PAGE) {
        Some(page @ [.., last]) => (page, Some(format!("{SCHEME}{}", last.id))),
        _ => (rest, None),
    })
}

fn uri(skill: &Skill, file: &str) -> String {
    format!("{SCHEME}{}/{}", utf8_percent_encode(&skill.id, ESCAPED), utf8_percent_encode(file, ESCAPED))
}

/// The innermost skill that `uri` lies in, and the rest of the path.
fn locate<'a>(library: &'a Library, uri: &str) -> Option<(&'a Skill, String)> {
    let path = percent_decode_str(uri.strip_prefix(SCHEME)?).decode_utf8().ok()?;
    path.rmatch_indices('/').find_map(|(at, _)| Some((library.get(&path[..at])?, path[at + 1..].to_owned())))
}
