// Offers, and the history of each product's price.

import { action, call, get, go } from "./api.js";
import { colourOf, timeChart } from "./charts.js";
import { bare, card, clipped, empty, faint, h, heading, inward, moment, number, outward, table, tag } from "./dom.js";

const least = (offer) => offer.total ?? offer.price;

export function offerTable(answers) {
  const [offers, others] = [answers.filter((each) => each.price !== null), answers.filter((each) => each.price === null)];
  const product = (offer) => [outward(offer.url, clipped(offer.name ?? offer.url, 70)), offer.used && " (used)", offer.alerts.map((alert) => [" ", tag(alert)]), faint(bare(offer.store))];
  return [
    offers.length > 0 && table([
      ["Product and shop", product, "wide"],
      ["Price", (offer) => offer.price, "number optional"],
      ["Shipping", (offer) => (offer.shipping === null ? "unknown" : Number(offer.shipping) ? offer.shipping : "free"), "number optional"],
      ["Total", (offer) => [h("b", {}, `${least(offer)} ${offer.currency ?? ""}`), offer.total === null && faint("plus shipping"), offer.converted !== null && offer.converted !== least(offer) && faint(`about ${offer.converted}`)], "number"],
      ["Availability", (offer) => offer.availability && tag(offer.availability)],
    ], offers),
    others.length > 0 && table([
      ["No offer from", (answer) => outward(answer.url, bare(answer.store))],
      ["Why", (answer) => [tag(answer.status), " ", answer.reason], "wide"],
    ], others),
  ];
}

/** A chart for each currency, since amounts in different ones share no axis. */
function charts(points) {
  const priced = points.filter(({ offer }) => offer.price !== null);
  return [...Map.groupBy(priced, ({ offer }) => offer.currency ?? "unknown currency")].map(([currency, own]) => {
    const shops = [...Map.groupBy(own, ({ offer }) => bare(offer.store))];
    const series = shops.map(([, history]) => history.map(({ time, offer }) => [Date.parse(time), Number(least(offer))]));
    return h("div", {}, h("h2", {}, `Price history in ${currency}`), timeChart(series, `Totals in ${currency} over time`),
      h("p", { class: "bar faint" }, shops.map(([name], index) => h("span", {}, h("span", { colour: colourOf(index) }, "● "), name))));
  });
}

export async function priceChart(query) {
  const points = await get("prices", { query });
  const isFirst = new Set(points.map((point) => point.job)).size < 2;
  return isFirst ? faint("Run it again, or on a schedule, and the price history appears here.") : charts(points);
}

async function productView(query) {
  const points = await get("prices", { query });
  if (!points.length) throw new Error(`There are no prices for “${query}”.`);
  const forget = () => call("DELETE", "prices", { parameters: { query } }).then(() => go("prices"));
  return [
    heading(query, action("Forget", forget, { question: "Delete this product's price history?" })),
    h("section", { class: "card stack" }, charts(points)),
    card("Latest answers", table([
      ["Shop", ({ offer, time, job }) => [outward(offer.url, bare(offer.store)), faint(inward(`jobs/${job}`, moment(time)))], "wide"],
      ["Total", ({ offer }) => offer.price !== null && `${least(offer)} ${offer.currency ?? ""}${offer.total === null ? " + ?" : ""}`, "number"],
      ["State", ({ offer }) => tag(offer.availability ?? offer.status)],
    ], points.slice(-200).reverse())),
  ];
}

export async function pricesView({ name }) {
  if (name) return productView(name);
  const products = await get("products");
  const start = inward("new/shop", "Compare prices", "button primary");
  if (!products.length) return [heading("Prices"), empty("No prices yet", "Ask several shops for one product. Each answer is kept, so you can see prices move.", start)];
  return [heading("Prices", start), card("", table([
    ["Product", ({ query }) => inward(`prices/${encodeURIComponent(query)}`, query), "wide"],
    ["Shops", (product) => number(product.stores), "number"],
    ["Runs", (product) => number(product.runs), "number"],
    ["Last asked", (product) => moment(product.last), "number optional"],
  ], products))];
}
