use super::*;

fn read(bytes: &[u8], content_type: &str) -> Result<Decoded, Unreadable> {
    let page = Page { url: "https://a.test/b/c".parse().unwrap(), content_type: content_type.into(), is_plain: false };
    page::text(Cursor::new(bytes), &page)
}

#[test]
fn a_page_keeps_its_content_and_loses_the_rest() {
    let cases = [
        ("<title>Tides</title><nav>Home</nav><main><h1>Tides</h1>High</main><footer>Legal</footer>", "# Tides\n\nHigh"),
        ("<title>Sea\n news</title><p>Menu<article>High at noon</article>", "Sea news\n\nHigh at noon"),
        ("<article>One</article><article>Two</article>", "One\n\nTwo"),
        ("<main>Ad</main><p>All that matters is here", "Ad\n\nAll that matters is here"),
        ("<nav><a href=/1>One</a></nav>", "[One](https://a.test/1)"),
        ("<body hidden>a<script>b</script><style>c</style><i hidden>d</i><i aria-hidden=true>e</i><!--f-->", "a"),
        ("a<p style='color: red; DISPLAY : none !important'>b<p style=visibility:hidden>c", "a"),
        (
            "<a href='../d?e=1&amp;f=2' title=x>g</a> <a href=#h>i</a> <a href=javascript:j()>k</a>",
            "[g](https://a.test/d?e=1&f=2) i k",
        ),
        (
            "<base href=/x/><img src=y.png alt=Map><img src=dot.gif><img src=data:,z alt=Z>",
            "![Map](https://a.test/x/y.png)",
        ),
        ("<pre><code class=language-rust>a &amp;&amp;\n  b</code></pre>", "```rust\na &&\n  b\n```"),
        ("<table><tr><th>A<th>B<tr><td>1<td>2</table>", "| A | B |\n| - | - |\n| 1 | 2 |"),
        (&format!("{}deep", "<span>".repeat(20_000)), "deep"),
    ];
    for (html, expected) in cases {
        assert_eq!(read(html.as_bytes(), "text/html"), text(expected));
    }
}

#[test]
fn the_charset_comes_from_the_mark_the_header_or_the_page() {
    let cases: &[(&[u8], &str, &str)] = &[
        (b"<meta charset='Shift_JIS'>\x8C\xEA", "text/html", "語"),
        (b"<META http-equiv=content-type content='text/html; charset=windows-1251'>\xE4\xE0", "text/html", "да"),
        (b"<meta charset=utf-8>\xD6\xD0", "text/html; charset=\"gb2312\"", "中"),
        (b"<meta charset=utf-16>\xC3\xA9", "text/html; charset=nonsense", "é"),
        (b"\xFF\xFEh\0i\0", "text/plain; charset=gbk", "hi"),
        (b"<?xml version='1.0' encoding='koi8-r'?>\xC4", "text/xml", "<?xml version='1.0' encoding='koi8-r'?>д"),
        (b"caf\xE9 noir", "text/plain", "café noir"),
        (b"\xC8\xD5\xC6\xDA,\xBD\xF0\xB6\xEE\n\xB7\xBF\xD7\xE2", "text/csv", "日期,金额\n房租"),
        (b"\n<!DOCTYPE html><b>a</b>", "", "**a**"),
        (b"<html><b>a</b>\r\n# b", "text/markdown", "<html><b>a</b>\n# b"),
    ];
    for (bytes, content_type, expected) in cases {
        assert_eq!(read(bytes, content_type), text(expected));
    }
}

#[test]
fn a_document_is_known_whatever_the_server_calls_it() {
    assert_eq!(read(&pdfs::pdf(&[pdfs::HELLO]), "text/html"), text("[page 1 of 1]\nHello"));
    assert_eq!(read(b"\xFF\xD8\xFF\xE0", "text/html"), Ok(Decoded::Unknown));
}
