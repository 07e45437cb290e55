"""The guard is a pure function: nothing here opens a socket."""

from ipaddress import IPv4Address, IPv6Address, ip_network

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deepseek_search_mcp.core.url_guard import public_url

V4 = """0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24
192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/4 240.0.0.0/4"""
V6 = "::/96 64:ff9b:1::/48 100::/64 2001::/32 2001:db8::/32 2002::/16 3fff::/20 fc00::/7 fe80::/10 fec0::/10 ff00::/8"
FULL_WIDTH = str.maketrans("0123456789.", "０１２３４５６７８９。")


def within(blocks):
    return st.sampled_from(blocks.split()).flatmap(lambda block: st.ip_addresses(network=ip_network(block)))


@st.composite
def spellings(draw, addresses):
    """The ways that a browser reads an IPv4 address."""
    address = draw(addresses)
    leading = draw(st.integers(0, 3))
    numbers = [*address.packed[:leading], int.from_bytes(address.packed[leading:])]
    text = ".".join(draw(st.sampled_from(["{}", "0{:o}", "0x{:x}", "0X00{:X}"])).format(n) for n in numbers)
    text += draw(st.sampled_from(["", "."]))
    encoded = "".join(f"%{ord(character):02x}" for character in text)
    embedded = [f"[::ffff:{address}]", f"[{IPv6Address(f'::ffff:{address}').exploded}]", f"[64:ff9b::{address}]"]
    return draw(st.sampled_from([text, text.translate(FULL_WIDTH), encoded, f"{text[0]}\t{text[1:]}", *embedded]))


wrappers = st.sampled_from(
    ["http://{}", "HTTPS://{}:8443/a?b#c", "http:{}", " http:\\\\{}\\@example.com", "http://@{}/"]
)
v6_spellings = within(V6).flatmap(lambda a: st.sampled_from([f"[{a}]", f"[{a.exploded.upper()}]"]))


@settings(max_examples=500)
@given(spellings(within(V4)) | v6_spellings, wrappers)
def test_every_spelling_of_a_non_global_address_is_refused(host, wrapper):
    with pytest.raises(ValueError, match="public internet"):
        public_url(wrapper.format(host))


@given(spellings(st.sampled_from(["8.8.8.8", "223.5.5.5", "172.32.0.1"]).map(IPv4Address)))
def test_every_spelling_of_a_global_address_is_sent_in_its_plain_form(host):
    sent = public_url(f"http://{host}/")
    assert sent.isascii()
    assert public_url(sent) == sent


@pytest.mark.parametrize(
    "host",
    [
        "localhost",
        "LocalHost.",
        "localhost..",
        "a.localhost",
        "ⓛocalhost",
        "a.local",
        "a.b.INTERNAL.",
        "127.0.0.1..",
        ".",
    ],
)
def test_local_names_are_refused(host):
    with pytest.raises(ValueError, match="public internet"):
        public_url(f"https://{host}/")


@pytest.mark.parametrize(
    ("pasted", "sent"),
    [
        ("https://example.com", "https://example.com/"),
        ("\u3000https://Example.com:443/a b?q=1|2&r=[x]#top\n", "https://example.com/a%20b?q=1|2&r=[x]#top"),
        (
            "https://zh.wikipedia.org/wiki/中文_(语言)",
            "https://zh.wikipedia.org/wiki/%E4%B8%AD%E6%96%87_(%E8%AF%AD%E8%A8%80)",
        ),
        ("http://例子.中国/", "http://xn--fsqu00a.xn--fiqs8s/"),
        *(
            (url, url)
            for url in (
                "https://medium.com/@name/post?u=http://127.0.0.1/",
                "https://my_site.localhost.example.com./100%",
                "https://internal.example/local",
                "http://163.com:8080/",
                "http://[2606:4700::1111]/",
            )
        ),
    ],
)
def test_ordinary_urls_are_admitted(pasted, sent):
    assert public_url(pasted) == sent
