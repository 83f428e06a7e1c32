// The search tree on a canvas: each page to the right of the one that led to it, with the paths to hits marked.

import { bare, clipped, counted, faint, h, number } from "./dom.js";

const MARGIN = 12;
const LABEL_HEIGHT = 14;

export class SearchTree {
  #root = { children: [], depth: -1 };
  #byUrl = new Map();
  #byNumber = new Map();
  #changed = true;
  #canvas = h("canvas", { role: "img", onmousemove: (event) => this.#describe(event) });
  #caption = faint();
  element = h("div", {}, this.#canvas, this.#caption);

  constructor(view) {
    const repaint = () => (view.left ? removeEventListener("resize", repaint) : this.#paint());
    addEventListener("resize", repaint);
    new ResizeObserver(repaint).observe(this.#canvas);
  }

  addPage(page) {
    const node = this.#node(page.url, page.anchor, this.#byNumber.get(page.parent) ?? this.#root);
    node.outcome = page.outcome;
    this.#byNumber.set(page.number, node);
  }

  addHit(hit) {
    let node = this.#root;
    for (const step of hit.path) (node = this.#node(step.url, step.anchor, node)).onPath = true;
    node.isHit = this.#changed = true;
  }

  draw(pages) {
    const shown = this.#byUrl.size;
    const part = shown < pages - 50 ? `${number(shown)} of ${counted(pages, "page")}` : counted(pages, "page");
    this.#caption.textContent = this.#canvas.ariaLabel = `${part}. Filled circles are hits, and bold lines the paths to them.`;
    if (this.#changed) this.#paint();
  }

  #node(url, anchor, parent) {
    if (!this.#byUrl.has(url)) {
      const node = { url, label: anchor || bare(url), parent, depth: parent.depth + 1, children: [] };
      parent.children.push(node);
      this.#byUrl.set(url, node);
      this.#changed = true;
    }
    return this.#byUrl.get(url);
  }

  /** Leaves share the height, with more room for hits; a parent stands midway along its children. */
  #layOut(width, height) {
    const order = [];
    for (const stack = [...this.#root.children].reverse(); stack.length; ) {
      order.push(stack.pop());
      stack.push(...[...order.at(-1).children].reverse());
    }
    const leaves = order.filter((node) => !node.children.length);
    const hitRoom = Math.max(1, leaves.length / 25);
    const room = (node) => (node.isHit ? hitRoom : 1);
    const total = leaves.reduce((sum, node) => sum + room(node), 0);
    const deepest = order.reduce((most, node) => Math.max(most, node.depth), 1);
    let above = 0;
    for (const leaf of leaves) {
      leaf.y = MARGIN + ((height - 2 * MARGIN) * (above + room(leaf) / 2)) / total;
      above += room(leaf);
    }
    for (const node of order.toReversed()) {
      node.x = MARGIN + ((width - MARGIN - Math.min(170, width / 3)) * node.depth) / deepest;
      if (node.children.length) node.y = (node.children[0].y + node.children.at(-1).y) / 2;
    }
    return order;
  }

  #paint() {
    const canvas = this.#canvas;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    if (!width) return;
    this.#changed = false;
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const [twig, accent, text, paper] = ["twig", "accent", "text", "card"].map((name) => {
      canvas.style.color = `var(--${name})`;
      return getComputedStyle(canvas).color;
    });
    const nodes = this.#layOut(width, height);
    const crowded = nodes.length > 300;

    for (const onPath of [false, true]) {
      const some = nodes.filter((node) => Boolean(node.onPath) === onPath);
      pen.strokeStyle = pen.fillStyle = onPath ? accent : twig;
      pen.lineWidth = onPath ? (crowded ? 1.2 : 2) : crowded ? 0.5 : 1;
      pen.beginPath();
      for (const { x, y, parent } of some.filter((node) => node.depth > 0)) {
        pen.moveTo(parent.x, parent.y);
        pen.bezierCurveTo((parent.x + x) / 2, parent.y, (parent.x + x) / 2, y, x, y);
      }
      pen.stroke();
      for (const node of some) {
        const radius = (node.isHit ? 5 : onPath ? 3.5 : 2.5) * (crowded ? 0.6 : 1);
        pen.beginPath();
        pen.arc(node.x, node.y, radius, 0, 2 * Math.PI);
        if (onPath) pen.fillStyle = node.isHit ? accent : paper;
        pen.fill();
        if (onPath) pen.stroke();
      }
    }
    this.#label(pen, nodes, width, text, paper);
  }

  /** Hits first, then their paths, then the rest, for as long as a label covers no other. */
  #label(pen, nodes, width, ink, paper) {
    const rank = (node) => (node.isHit ? 0 : node.onPath ? 1 : 2);
    const placed = [];
    Object.assign(pen, { font: "11.5px system-ui, sans-serif", textBaseline: "middle", lineWidth: 4, lineJoin: "round", strokeStyle: paper, fillStyle: ink });
    for (const node of nodes.filter((each) => each.onPath || !each.depth || nodes.length < 60).sort((a, b) => rank(a) - rank(b)).slice(0, 150)) {
      // A page with children has its label above it, clear of the lines that fan out to the right.
      const isInner = node.children.length > 0;
      const room = isInner ? Math.min(170, width / 3) : width - node.x - 10;
      let text = clipped(node.label, 40);
      while (text.length > 4 && pen.measureText(text).width > room) text = clipped(text, text.length - 2);
      const box = { y: Math.max(node.y - (isInner ? 13 : 0), LABEL_HEIGHT / 2), width: pen.measureText(text).width };
      box.x = isInner ? Math.max(node.x + 6 - box.width, 0) : node.x + 9;
      if (placed.some((other) => Math.abs(other.y - box.y) < LABEL_HEIGHT && box.x < other.x + other.width + 14 && other.x < box.x + box.width + 14)) continue;
      placed.push(box);
      pen.strokeText(text, box.x, box.y);
      pen.globalAlpha = node.onPath ? 1 : 0.6;
      pen.fillText(text, box.x, box.y);
      pen.globalAlpha = 1;
    }
  }

  #describe({ offsetX, offsetY }) {
    const distance = (node) => Math.hypot(node.x - offsetX, node.y - offsetY);
    const [nearest] = [...this.#byUrl.values()].filter((node) => distance(node) < 10).sort((a, b) => distance(a) - distance(b));
    this.#canvas.title = nearest ? `${nearest.label}\n${nearest.url}\n${nearest.outcome ?? ""}` : "";
  }
}
