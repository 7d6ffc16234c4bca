"""The server dies at the worst moment."""

import socket

from playwright.sync_api import expect

from tests.marking.markers import MarkedCourse, eventually, served


def test_an_open_page_delivers_by_itself_when_the_server_is_back(marker, tmp_path):
    course = MarkedCourse(tmp_path)
    course.send("one")
    course.run("grade in")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with served(tmp_path, "--port", port) as server:
        ada = marker(server.address, "ada")
        ada.open(course, "one")
    ada.type("12")
    expect(ada.status).to_have_text("Not saved: 1 change")
    with served(tmp_path):
        ada.saved()
    assert course.grades() == {"one": 9}


def test_no_mark_is_lost_with_the_server(marker, tmp_path):
    course = MarkedCourse(tmp_path)
    for student in ("one", "two", "three"):
        course.send(student)
    course.run("grade in")
    with served(tmp_path) as server:
        ada = marker(server.address, "ada")
        ada.open(course, "one")
        ada.type("12")
        ada.saved()
        ada.open(course, "two")
        server.kill()
        server.wait()
    eventually(lambda: course.grades()["one"] == 9)
    assert "9 / 10" in course.feedback("one")

    ada.press("1", "Enter")
    expect(ada.status).to_have_text("Not saved: 1 change")
    expect(ada.page.locator("#problems")).to_contain_text("The server does not answer.")
    ada.save_file(tmp_path / "marks.json")
    later = ada.page.context.new_page()
    ada.page.close()
    with served(tmp_path) as server:
        later.goto(server.address)
        expect(later.locator("main")).to_contain_text("2 of 3 marked")
    assert course.grades() == {"one": 9, "two": 8, "three": "needs-marking"}
    assert "0 taken in, 1 known already" in course.run("mark --merge marks.json")
