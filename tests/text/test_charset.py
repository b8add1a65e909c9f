import codecs

import pytest

from fetchbench.text import decode

RUSSIAN = "<p>Возврат товара возможен в течение пятнадцати дней после доставки заказа.</p>"
JAPANESE = "<p>返品は商品の到着後、十五日以内に限ります。詳しくはお問い合わせください。</p>"
CHINESE = "<p>我们的新数据中心位于上海，所有用户都可以在十五天内申请退款，请联系客户服务。</p>"
KOREAN = "<p>상품을 받은 날부터 십오일 이내에 반품할 수 있습니다. 고객센터로 문의하세요.</p>"
PADDING = "<script>" + "x" * 3000 + "</script>"


@pytest.mark.parametrize(
    ("text", "encoding", "content_type"),
    [
        ("“€5”", "utf-8-sig", "text/html; charset=koi8-r"),
        ("“€5”", "utf-16", None),
        ("“€5”", "cp1252", "text/html; charset=ISO-8859-1"),
        ("Łódź", "iso8859-2", 'text/html; Charset="iso-8859-2"'),
        ("<meta charset=koi8-r>Łódź", "cp1250", "text/html; charset=windows-1250"),
        (PADDING + "<meta charset='iso-8859-2'>Łódź", "iso8859-2", "text/html"),
        ("<!-- <meta charset=koi8-r> --><meta charset=cp1250>Łódź", "cp1250", None),
        ('<meta http-equiv="Content-Type" content="text/html; charset=gb2312">镕', "gbk", None),
        ('<?xml version="1.0" encoding="Shift_JIS"?><a>①</a>', "cp932", None),
        ("東京", "iso2022_jp", "text/plain; charset=iso-2022-jp"),
        ("Zürich \\u0041", "cp1252", "text/html; charset=unicode_escape"),
        ("Zürich", "cp1252", "text/html; charset=nonsense"),
        (RUSSIAN, "cp1251", None),
        (JAPANESE, "cp932", None),
        (CHINESE, "gbk", None),
        (KOREAN, "euc_kr", None),
    ],
)
def test_text_survives(text, encoding, content_type):
    assert decode(text.encode(encoding), content_type) == text


def test_a_stray_byte_does_not_spoil_utf8():
    assert decode("Größe ".encode() + b"\xff", "text/html; charset=utf-8") == "Größe \ufffd"
    assert decode(codecs.BOM_UTF8 + "5 €".encode()[:-1]) == "5 \ufffd"
