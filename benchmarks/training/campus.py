"""Generated universities: sites unlike documentation, on which the path to a page matters more than its links."""

import random
from dataclasses import replace

from benchmarks.training.hunts import Hunt
from benchmarks.training.layouts import Node, filler, publish

_SCHOOLS = {
    "Letters and Science": ("Computer Sciences", "Political Science", "Mathematics", "Art History", "Chemistry"),
    "Engineering": ("Electrical and Computer Engineering", "Civil Engineering", "Materials Science"),
    "Agriculture": ("Animal Sciences", "Plant Pathology", "Soil Science"),
    "Medicine": ("Medical Physics", "Population Health"),
}
_OFFICES = ("About", "Admissions", "Athletics", "Libraries", "Student Life", "Alumni", "Giving", "Visit", "Jobs")


class Campus:
    def __init__(self, seed: int, signposted: bool = True) -> None:
        """Unless it is `signposted`, nothing on the front page says which section holds the departments."""
        self._rng = rng = random.Random(seed)
        self.departments = {name: self._department(name) for names in _SCHOOLS.values() for name in names}
        self.business = self._department("Business School")
        if rng.random() < 0.5:
            units = [
                Node(title, children=[self.departments[name] for name in names]) for title, names in _SCHOOLS.items()
            ]
        else:
            units = list(self.departments.values())
        title = rng.choice(("Academics", "Departments", "Schools and Departments", "Academic Directory"))
        self.academics = Node(title if signposted else self._title(1), children=self._shuffled([*units, self.business]))
        offices = [Node(title, children=self._articles(rng.randrange(6))) for title in rng.sample(_OFFICES, 5)]
        offices += [self._news(), Node("Faculty Senate", children=self._articles(3))][: rng.randint(1, 2)]
        self.root = Node("State University", children=self._shuffled([self.academics, *offices]), is_home=True)
        self.root.featured = [self.business, *rng.sample(list(self.departments.values()), rng.randrange(2))]
        self.site = publish(f"campus-{seed}", self.root, rng)

    def section(self, department: Node, word: str) -> Node:
        return next(trail[-1] for trail in department.walk() if word in trail[-1].title)

    def professor_hunt(self, department: Node) -> Hunt:
        professor = self._rng.choice(self.section(department, "Faculty").children)
        query = f'"{professor.title.lower()}" publications'
        return self._hunt("professor", query, [professor], department.title, "faculty")

    def assistant_hunt(self, department: Node) -> Hunt:
        course = self._rng.choice(self.section(department, "Courses").children)
        query = f'"teaching assistant" {course.title.lower()}'
        return self._hunt("assistant", query, [self.section(course, "Course Info")], department.title, "course info")

    def hunts(self) -> list[Hunt]:
        rng = self._rng
        first, second, third, fourth = rng.sample([*self.departments.values(), self.business], 4)
        guided = [self.professor_hunt(first), self.assistant_hunt(second)]
        partly = rng.choice([self.professor_hunt, self.assistant_hunt])(third)
        nodes = [trail[-1] for trail in fourth.walk()]
        subject = self.section(fourth, "Research").children[0].title.lower()
        about = [node for node in nodes if subject in f"{node.title} {node.text}".lower()]
        document = rng.choice([node for node in nodes if node.extension])
        course = next(node for node in nodes if document in node.children)
        return [
            *guided,
            replace(partly, hints=tuple(rng.sample(partly.hints, rng.randrange(3)))),
            replace(self._hunt("subject", subject, about, *[fourth.title] * rng.randrange(2)), goal=min(3, len(about))),
            self._hunt("document", f"{course.title.lower()} {document.text}", [document], fourth.title),
        ]

    def _hunt(self, kind: str, query: str, targets: list[Node], *hints: str) -> Hunt:
        return Hunt(self.site.name, kind, "hinted", query, 1, frozenset(node.url for node in targets), hints)

    def _department(self, name: str) -> Node:
        rng = self._rng
        subjects = [Node(self._title(rng.randint(1, 2))) for _ in range(3)]
        professors = [
            Node(self._title(2), f"Publications on {rng.choice(subjects).title}.") for _ in range(rng.randint(4, 14))
        ]
        for subject in subjects:
            subject.featured = [professor for professor in professors if subject.title in professor.text][:3]
        faculty = Node(rng.choice(("Faculty", "Our Faculty", "Faculty Directory")), children=professors)
        if rng.random() < 0.3:
            faculty = Node("People", children=self._shuffled([faculty, Node("Staff"), Node("Graduate Students")]))
        courses = Node("Courses", children=[self._course() for _ in range(rng.randint(2, 5))])
        sections = [faculty, courses, Node("Research", children=subjects), self._news(), Node("Contact")]
        return Node(name, children=self._shuffled(sections), is_home=True)

    def _course(self) -> Node:
        rng, title = self._rng, self._title(2)
        info = Node(rng.choice(("Course Info", "Course Information")), f"Teaching assistant for {title}.")
        handout = rng.choice(("syllabus", "exam", "handout"))
        document = Node(f"{handout} for {title}", f"{handout} {filler(rng, 1)}", extension=rng.choice((".pdf", ".txt")))
        others = [Node(name) for name in rng.sample(("Schedule", "Homework", "Readings", "Projects", "Grades"), 3)]
        return Node(title, children=self._shuffled([info, document, *others]))

    def _news(self) -> Node:
        older: list[Node] = []
        for number in range(self._rng.randint(1, 3), 1, -1):
            older = [Node(f"Page {number}", children=self._articles(3) + older)]
        return Node("News", children=self._articles(3) + older)

    def _articles(self, count: int) -> list[Node]:
        return [Node(self._title(4)) for _ in range(count)]

    def _title(self, words: int) -> str:
        return filler(self._rng, words).title()

    def _shuffled(self, nodes: list[Node]) -> list[Node]:
        return self._rng.sample(nodes, len(nodes))
