"""A small made-up university, served on loopback for `webhunter demo`."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_SUBJECTS = {
    "Business": ("Accounting", "Marketing", "Supply chains", "Negotiation"),
    "Computer Sciences": ("Data structures", "Compilers", "Networks", "Databases"),
    "History": ("Ancient trade", "Printing and power", "Archives", "Oral history"),
    "Marine Biology": ("Plankton", "Coastal ecology", "Deep sea life", "Fisheries"),
    "Music": ("Harmony", "Choral singing", "Acoustics", "Composition"),
}
_FIELD_TRIPS = {
    "Rocky shore survey": "At low water we map the tide pools north of the harbour and count their anemones.",
    "Night walk": "Bring a red torch: many animals in the tide pools feed only after dark.",
    "Estuary by boat": "We sample salt and oxygen from the river mouth up to the weir.",
    "Winter storms": "After a gale we return to the same tide pools to see what the waves have changed.",
}


def _site() -> dict[str, str]:
    pages = {}

    def add(path: str, title: str, text: str, children: tuple[str, ...] = ()) -> list[str]:
        paths = [f"{path}{child.lower().replace(' ', '-')}/" for child in children]
        items = "".join(f'<li><a href="{to}">{child}</a></li>' for to, child in zip(paths, children, strict=True))
        pages[path] = (
            f'<title>{title}</title><nav><a href="/">Home</a></nav><h1>{title}</h1><p>{text}</p><ul>{items}</ul>'
        )
        return paths

    departments = add("/", "Harbour University", "Choose a department.", tuple(_SUBJECTS))
    for path, (department, courses) in zip(departments, _SUBJECTS.items(), strict=True):
        outings = ("Field trips",) if department == "Marine Biology" else ()
        course_paths = add(path, department, f"The courses of the {department} department.", courses + outings)
        for course_path, course in zip(course_paths, courses, strict=False):
            parts = ("Syllabus", "Lecture notes", "Exams")
            for part_path, part in zip(
                add(course_path, course, f"A course in {department}.", parts), parts, strict=True
            ):
                add(part_path, f"{course}: {part}", f"{part} for this term's {course} course.")
        if outings:
            trips = add(course_paths[-1], "Field trips", "Days out on the coast.", tuple(_FIELD_TRIPS))
            for trip_path, (trip, text) in zip(trips, _FIELD_TRIPS.items(), strict=True):
                add(trip_path, trip, text)
    return pages


@contextmanager
def serving() -> Iterator[tuple[str, int]]:
    """Gives the site's address and its number of pages."""
    pages = _site()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200 if self.path in pages else 404)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(pages.get(self.path, "").encode())

        def log_message(self, format: str, *args: object) -> None:
            """The hunt reports its own requests."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/", len(pages)
        finally:
            server.shutdown()
