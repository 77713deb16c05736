// The server writes boot.js (app/web/assets.py).
declare const boot: { catalog: Catalog; style: Style; examples: Example[] };
export default boot;
