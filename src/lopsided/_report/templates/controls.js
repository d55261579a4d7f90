"use strict";
{
  const part = (id) => document.getElementById(id);
  const data = JSON.parse(part("controls").dataset.tradeoff);
  const [slider, miss, alarm] = ["threshold", "miss-cost", "alarm-cost"].map(part);
  const rare = data.caught[0];
  const count = (share) => Math.round(share * data.rows).toLocaleString("en");
  const price = (input) => Math.max(Number(input.value) || 0, 0);
  const money = (value) => value.toLocaleString("en", {maximumFractionDigits: Math.abs(value) < 100 ? 2 : 0});
  const cost = (at) =>
    data.rows * (price(miss) * (rare - data.caught[at]) + price(alarm) * (data.flagged[at] - data.caught[at]));

  const show = () => {
    const at = Number(slider.value), flagged = data.flagged[at], caught = data.caught[at];
    const level = `${Number((100 * data.levels[at]).toPrecision(3))}%`;
    slider.setAttribute("aria-valuetext", level);
    part("shown-threshold").textContent = level;
    part("shown-flagged").textContent = count(flagged);
    part("shown-caught").textContent = count(caught);
    part("shown-alarms").textContent = count(flagged - caught);
    part("shown-missed").textContent = count(rare - caught);
    part("shown-cost").textContent = money(cost(at));
    part("shown-saving").textContent = money(Math.min(cost(0), cost(data.levels.length - 1)) - cost(at));
  };

  // The break-even point, as the lowest cost in the table would be partly luck.
  part("cheapest").addEventListener("click", () => {
    const level = price(alarm) / (price(alarm) + price(miss) || 1);
    const gaps = data.levels.map((each) => Math.abs(each - level));
    slider.value = gaps.indexOf(Math.min(...gaps));
    show();
  });
  slider.max = data.levels.length - 1;
  [slider.value, miss.value, alarm.value] = [data.start, data.missCost, data.alarmCost];
  part("controls").addEventListener("input", show);
  part("controls").hidden = false;
  show();
}
