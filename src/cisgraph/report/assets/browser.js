// Neo4j Browser keeps its state in localStorage. What the user has saved or restyled there stays.
const stored = (key, empty) => JSON.parse(localStorage.getItem(`neo4j.${key}`)) ?? empty;
const store = (key, value) => localStorage.setItem(`neo4j.${key}`, JSON.stringify(value));
const isOwn = (item) => String(item.id).startsWith("cisgraph");

const saved = setup.saved.map((content, n) => ({ id: `cisgraph-${n}`, folder: "cisgraph", content }));
store("documents", [...stored("documents", []).filter((it) => !isOwn(it)), ...saved]);
store("folders", [...stored("folders", []).filter((it) => !isOwn(it)), { id: "cisgraph", name: "cisgraph" }]);

const style = stored("grass", {});
const styled = stored("cisgraphStyled", []);
for (const [selector, rule] of Object.entries(setup.style)) {
  if (!styled.includes(selector) || !style[selector]) {
    delete style[selector]; // rules apply in their order
    style[selector] = rule;
  }
}
store("grass", style);
store("cisgraphStyled", Object.keys(setup.style));

const settings = stored("settings", {});
const ownFirsts = [undefined, ":play start", stored("cisgraphFirst")];
if (setup.saved.length && ownFirsts.includes(settings.initCmd)) {
  store("settings", { ...settings, initCmd: setup.saved[0], showWheelZoomInfo: false });
  store("cisgraphFirst", setup.saved[0]);
}
location.replace(setup.address);
