import { appearance } from "../core/appearance.js";
import { style } from "../core/catalog.js";
import { groundColors, ink } from "../core/ink.js";

/** @param {string} hex */
const channelsOf = (hex) => [1, 3, 5].map((at) => Number.parseInt(hex.slice(at, at + 2), 16));

/** Each band's colour, as Plotly spreads a scale over them. */
function bandColors() {
  const stops = groundColors().map(channelsOf);
  return Array.from({ length: style.levels + 1 }, (_, band) => {
    const place = (band / style.levels) * (stops.length - 1);
    const below = Math.min(Math.floor(place), stops.length - 2);
    return stops[below].map((low, at) => low + (stops[below + 1][at] - low) * (place - below));
  }).flat();
}

/** @param {Picture} picture @param {number} width @param {number} height */
function paint({ levels, resolution }, width, height) {
  const image = new ImageData(width, height);
  const [pixels, colors, line] = [image.data, bandColors(), channelsOf(ink().contour)];
  const last = resolution - 1;
  const [across, up] = [last / width, last / height];
  const [row, rise] = [new Float32Array(resolution), new Float32Array(resolution)];
  for (let y = 0; y < height; y++) {
    const place = last - (y + 0.5) * up;
    const below = Math.floor(place) * resolution;
    for (let column = 0; column < resolution; column++) {
      const low = levels[below + column] * style.levels;
      rise[column] = levels[below + resolution + column] * style.levels - low;
      row[column] = low + rise[column] * (place % 1);
    }
    for (let x = 0; x < width; x++) {
      const left = ((x + 0.5) * across) | 0;
      const step = row[left + 1] - row[left];
      const value = row[left] + step * ((x + 0.5) * across - left);
      if (Number.isNaN(value)) continue;
      const band = (value + 0.5) | 0;
      // The height to the nearest contour, over the slope, is the way to it in pixels.
      const gap = 0.5 - Math.abs(value - band);
      const slope = (step * across) ** 2 + (rise[left] * up) ** 2;
      const cover = gap * gap < slope ? 0.8 * (1 - gap / Math.sqrt(slope)) : 0;
      const at = 4 * (y * width + x);
      for (let channel = 0; channel < 3; channel++) {
        const color = colors[3 * band + channel];
        pixels[at + channel] = color + (line[channel] - color) * cover;
      }
      pixels[at + 3] = 255;
    }
  }
  return image;
}

/** @type {{picture: Picture, look: unknown, image: ImageData} | undefined} */
let latest;

/** The contour bands as pixels, painted once for all the panels. @param {Picture} picture @param {number} width @param {number} height */
export function sketchOf(picture, width, height) {
  const fits = latest?.image.width === width && latest.image.height === height;
  if (!latest || !fits || latest.picture !== picture || latest.look !== appearance.value)
    latest = { picture, look: appearance.value, image: paint(picture, width, height) };
  return latest.image;
}
