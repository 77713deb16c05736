// Where the 3-D view is first seen from.
import { style } from "../core/catalog.js";

/** Of half of Plotly's vertical field of view. */
const TANGENT = Math.tan(Math.PI / 8);
/** Pixels left for the axes' numbers and names, across and down. */
const MARGINS = [170, 64];
const { turn: TURN, tilt: TILT } = style.scene;

/** The sides of the box that holds the surface, at equal scale on x and y. @param {Domain} domain */
export function boxOf(domain) {
  const [across, along] = domain.map(([low, high]) => high - low);
  const unit = style.scene.side / Math.max(across, along);
  return { x: across * unit, y: along * unit, z: style.scene.height };
}

/** @param {number[]} a @param {number[]} b */
const dot = (a, b) => a.reduce((sum, value, at) => sum + value * b[at], 0);

/** As near as shows the whole box. @param {ReturnType<typeof boxOf>} box @param {{width: number, height: number}} size */
export function homeCamera(box, { width, height }) {
  const room = [width, height].map(
    (side, axis) => Math.max(side - MARGINS[axis], side / 3) / height,
  );
  const [sin, cos] = [Math.sin(TURN), Math.cos(TURN)];
  const back = [sin * Math.cos(TILT), -cos * Math.cos(TILT), Math.sin(TILT)];
  const right = [cos, sin, 0];
  const up = [-sin * Math.sin(TILT), cos * Math.sin(TILT), Math.cos(TILT)];
  // Perspective enlarges the near edge, which is the lowest on screen, so it aims below the middle.
  const center = { x: 0, y: 0, z: -0.16 };
  const distances = [0, 1, 2, 3, 4, 5, 6, 7].flatMap((corner) => {
    const point = [box.x, box.y, box.z].map((side, axis) => side * (((corner >> axis) & 1) - 0.5));
    point[2] -= center.z;
    const reaches = [dot(point, right) / room[0], dot(point, up) / room[1]];
    return reaches.map((reach) => dot(point, back) + Math.abs(reach) / TANGENT);
  });
  const [x, y, z] = back.map((part) => part * Math.max(...distances));
  return { eye: { x, y, z: z + center.z }, center, up: { x: 0, y: 0, z: 1 } };
}
