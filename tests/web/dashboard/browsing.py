"""Reads pages and posts forms without a browser. Each call asserts the status that it expects."""

import html
import re


def words(response):
    """What a page says, without its markup."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", response.text)).split())


class Visitor:
    def __init__(self, client):
        self.client = client
        self.csrf_token = None

    def get(self, path, *, expect=200, **params):
        return self._checked(self.client.get(path, params=params or None), expect)

    def post(self, path, /, *, expect=200, files=None, **fields):
        data = {"csrf_token": self.csrf_token, **fields}
        return self._checked(self.client.post(path, data=data, files=files), expect)

    def sign_in(self, key, **options):
        self.get("/sign-in")
        return self.post("/sign-in", key=key, **options)

    def is_signed_in(self):
        return self.get("/").url.path == "/"

    def _checked(self, response, status):
        assert response.status_code == status, words(response)
        if found := re.search(r'name="csrf_token" value="(\w+)"', response.text):
            self.csrf_token = found[1]
        return response
