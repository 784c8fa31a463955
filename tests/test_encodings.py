"""Every kind of file reads the same in each Unicode encoding that editors and shells write."""

import json

import pytest
import yaml

from gputally.access.tokens import Tokens
from tests.support.asking import answer
from tests.support.objects import node

ENCODINGS = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
MARK = "\ufeff"


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("write", [json.dumps, yaml.safe_dump])
def test_a_dump_and_a_configuration_read_in_any_unicode_encoding(tmp_path, encoding, write):
    config = {"version": 1, "pools": [{"name": "训练🚀", "node_selector": "zone=a"}]}
    (tmp_path / "config").write_text(MARK + write(config), encoding)
    (tmp_path / "dump").write_text(MARK + write(node(labels={"zone": "a"})), encoding)
    [pool] = answer("pools", "--from", tmp_path / "dump", "--config", tmp_path / "config")
    assert (pool["name"], pool["gpus"]) == ("训练🚀", 8)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_token_file_reads_in_any_unicode_encoding(tmp_path, encoding):
    (tmp_path / "token").write_text(f"{MARK}first\r\nsecond\r\n", encoding)
    assert Tokens(tmp_path / "token").header() == {"Authorization": "Bearer first"}
