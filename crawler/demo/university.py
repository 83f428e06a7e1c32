"""A small made-up university, with two dead links."""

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


def site() -> dict[str, str]:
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
    pages["/music/"] += '<p><a href="/music/concerts/">Concerts</a> and <a href="/history/#archive">old programmes</a>'
    return pages
