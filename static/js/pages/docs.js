import { ROOT } from "../core/server.js";

SwaggerUIBundle({
  url: `${ROOT}openapi.json`,
  dom_id: "#swagger",
  validatorUrl: null,
  tryItOutEnabled: true,
});
