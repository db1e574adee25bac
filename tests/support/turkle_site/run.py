"""Sets up an empty Turkle with an admin whose API token is given, and serves it: run.py PORT TOKEN."""

import sys

import django
from django.contrib.auth import get_user_model
from django.core.management import call_command
from django.db import connection
from django.db.backends.signals import connection_created


def skip_the_disk(connection, **_):
    connection.cursor().execute("PRAGMA synchronous=OFF")


port, token = sys.argv[1:]
connection_created.connect(skip_the_disk)
django.setup()
connection.cursor().execute("PRAGMA journal_mode=WAL")
call_command("migrate", verbosity=0)
admin = get_user_model().objects.create_superuser("admin", password="for-tests-only")
django.apps.apps.get_model("authtoken", "Token").objects.create(user=admin, key=token)
call_command("runserver", f"127.0.0.1:{port}", "--noreload", "--skip-checks")
