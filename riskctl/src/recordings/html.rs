//! A page that needs no other file.

const STYLE: &str = "\
body { font: 15px/1.4 sans-serif; max-width: 900px; margin: 2em auto; padding: 0 1em; color: #222 }
table { border-collapse: collapse; width: 100% }
th, td { text-align: left; padding: .25em .6em; border-bottom: 1px solid #ddd }
svg { max-width: 100%; height: auto; display: block }";

/// `body` is markup already.
pub fn page(title: &str, body: &str) -> String {
    let (title, heading) = (element("title", title), element("h1", title));
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n\
         {title}<style>\n{STYLE}\n</style>\n{heading}{body}</html>\n"
    )
}

/// An element that holds plain text.
pub fn element(tag: &str, text: &str) -> String {
    format!("<{tag}>{}</{tag}>\n", escape(text))
}

/// For text between tags. No attribute holds a name.
pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}
