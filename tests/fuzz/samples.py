"""Inputs to start from, and the words to splice into them."""


def _words(text):
    return [word.replace("␣", " ").replace("⏎", "\n") for word in text.split()]


PAGE = """<title>Tides</title><h1>Tides</h1><p>Boats <b>leave</b> on the <a href="/tide">early tide</a>, by Ann Lee,
2 May 2024, and `come` back &lt;script&gt; at noon.</p><h2 id=t>Times</h2><ul><li>One &lt;b&gt; two<li>Three</ul>
<pre>a = "&lt;img src=x&gt;"\nb = 2</pre><table><tr><th>Day<th>Hour<tr><td>Monday<td><code>&lt;i&gt;</code></table>"""

CSS = [
    "color:rgb(255 255 255/.5);background:hsl(0deg,0%,100%);font-size:calc(1em*2 - 3px);opacity:1e-3",
    "position:absolute;left:-99em;clip:rect(0,0,0,0);clip-path:inset(50%);transform:scale(0) translate(-1px,2%)",
    "height:0;overflow:hidden;text-indent:-9in;font:0/0 a;color:color-mix(in srgb,#fff 40%,oklch(1 0 0));zoom:.1",
    ":root{--x:none;--y:var(--x,block)}.b>p:nth-child(2n+1),#a [class~='d' i]{display:var(--y)!important}",
    "@media screen and (400px<=width<80em),(min-aspect-ratio:16/9){.c{&:not(.e) b{visibility:hidden}}}",
    "@layer x,y;@supports not (a:b){p:is(.a,:has(>b))+p{filter:opacity(0)}}@keyframes k{to{opacity:1}}.\\62{opacity:0}",
]
CSS_WORDS = _words(
    r"""{ } ( ) ; : , / * % - 0 1e999 nan inf \ \0 \110000 " /* & + ~ > [ ] ² ٣ calc( min( clamp( var(--x) rgb( hwb(
    lab( color( matrix( rotateY( circle( polygon( url( px vw turn !important display:none color: background: width:
    margin: transform: animation: :nth-child( :not( :where( ::before @media␣ @layer␣ @container␣
    99999999999999999999"""
)

CURSORS = ["d0@.1.0.6", "d0@.1.17.6", "d3@.4.9.5", "o0@.1.0.2", "c0@.0.0.1"]

URL_LISTS = [
    "# pages\r\nexample.com\n<https://user:p@bücher.test:8080/a b?c#d> # why\n[::1]\n",
    'Title\nname;url\n"a;b";"http://0x7f.1/"\n',
    '{"request_url": "https://a.test/"}\n',
]
URL_WORDS = _words(r"""⏎ , ; " : // @ [ ] % %00 \ \ud800 xn-- url http: . :99999 ß 。 { }""")

ANSWERS = [
    '<think>{"a"}</think>```json\n{"drop": [1, "2"], "title": "Tides", "byline": "Ann Lee", "lang": "en"}\n```',
    '{"markdown": "# Tides\\n\\nBoats leave on the early tide", "published_at": "2024-05-02", "site_name": "x"}',
]
JSON = [
    '{"a": [1, 2.5e3, null, "\\u003cb\\u003e ```"], "b": {"c": true}}',
    '{"a": 1}\n{"a": 2}\n',
    """{"version": "https://jsonfeed.org/version/1.1", "title": "T", "authors": [{"name": "A"}], "items": [{"title":
    "One", "url": "/1", "content_html": "<p>Hi</p>", "date_published": "2024", "attachments": [{"url":
    "a.mp3"}]}]}""",
]
JSON_WORDS = _words(r"""{ } [ ] " , : null true [] {} 1e999 NaN -1 \ud800 \u0000 \n \u200b "drop": "items": "text":""")

HTML = [
    PAGE,
    """<base href="//b.test/"><script type=application/ld+json>{"@graph":[{"@type":"Article","author":{"name":"A"},
    "datePublished":"2024-02-30T25:00"}]}</script><meta property=og:image content=i.png><time
    datetime=2024>x</time>""",
    """<table><caption>C</caption><tr><td rowspan=2 colspan=3>a|b<td><pre>x</pre></table><ol start=3
    reversed><li value=9>
    <blockquote><h3>Q</h3></blockquote></ol><dl><dt>T<dd><a href=x title=t><img srcset="a 2x, b 9w"
    alt="]("></a></dl>""",
    """<p>$<math><mfrac><mi>a</mi><mn>2</mn></mfrac></math> <script type=math/tex>a<b</script>
    \\(x\\)<sup>2</sup><s>a</s>
    <code>`</code><ruby>字<rt>ji</rt></ruby></p><pre class=language-py><div>a</div></pre><script
    src=mathjax.js></script>""",
    """<div><template shadowrootmode=open><slot></slot></template>Light</div><template id=B:0></template><div hidden
    id=S:0>Late</div><button role=tab aria-controls=p>Tab</button><div id=p role=tabpanel
    hidden>In</div><iframe src=f>""",
]
HTML_WORDS = _words(
    """<p> <br> <li> <ul> <td> <tr> <table> <pre> </pre> <code> </code> <em> </em> <h2> </a> <sub> <math> <svg>
    <noscript> <details> <figure> <select> <frameset> ␣hidden &lt; &gt; &#10; &lt;b&gt; 99999999999 ²"""
)

MARKDOWN = [
    "---\ntitle: T\n---\n# A {#a}\n\nText `code` [l](/x 't') ![i](i.png) <https://a.test> [r][1] *e*\n\n[1]: /r\n",
    "> - a\n>   ```js\n>   <b>\n>   ```\n\n    indented\n\n| a | b |\n|---|---|\n| `<i>` | d |\n\nT\n===\n",
    "<details><summary>S</summary>\n\nList<String> <b>x</b>[^n]\n\n</details>\n\n<!-- c -->\n\n[^n]: Note $a<b$\n",
]
MARKDOWN_WORDS = _words(
    r"""⏎ ⏎⏎ ␣␣␣␣ ` `` ``` ~~~ \ | [ ] ( ) ]( ]:␣ ! < > * _ $ $$ -␣ 1.␣ >␣ #␣ [^n] <b> </b> <!-- --> <? <script>
    <img␣src=x␣onerror=y> javascript:x [a](javascript:x) <data:x> &#106; &colon; &amp; &lt;"""
)
MARKDOWN_WORDS += ["\t", "\u200b", "\f"]

CSV = ['name,note\r\nAnn,"a ""b""\nc"\n\nBob,x|y\n', "sep=;\nReport\na;b\n1,5;`2`\n"]

FEEDS = [
    """<rss><channel><title>T</title><item><title>A &amp; B</title><link>/a</link><enclosure
    url="e.mp3"/><pubDate>Mon, 06
    May 2024 10:00:00
    +0200</pubDate><description><![CDATA[<h1>H</h1><p>x</p>]]></description></item></channel></rss>""",
    """<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/b/"><entry><title
    type="html">&lt;b&gt;A</title><link href="a"/>
    <author><name>N</name></author><content type="xhtml"><div><p>x</p></div></content></entry></feed>""",
]
XML_WORDS = _words(
    """<item> </item> <entry> <title> <a:b> <x/> <![CDATA[ ]]> <?p?> &e; &#0; &#xD800; ␣xmlns="u" { } :"""
)
