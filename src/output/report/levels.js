// The table of levels.

function levelCell({ number }) {
  const show = () => {
    visit(wholeLevel(number));
    bringIntoView("map-section");
  };
  return element("td", {},
    button({ class: "link", title: "Show this level" }, show, `Level ${number}`));
}

function showLevels() {
  const columns = [
    { heading: "Level", cell: levelCell },
    numberColumn("Blocks", (level) => level.count),
    ...(twoMode ? ["left", "right"] : []).map((side) =>
      numberColumn(`On the ${side}`, ({ number }) => fit.sides[side].levels[number])),
    numberColumn("Nodes in the largest", (level) => level.largest),
    numberColumn("In the median", (level) => level.median),
    numberColumn("In the smallest", (level) => level.smallest),
    !twoMode && barColumn("Edges inside", (level) => level.inside, percent, 1),
    !twoMode && barColumn("By chance", (level) => level.inside_by_chance, percent, 1),
  ].filter(Boolean);
  byId("levels-chance").hidden = twoMode;
  byId("levels").replaceChildren(fixedTable(columns, [...levels].reverse(), levels[view.level]));
  byId("levels-section").hidden = !nested;
}
