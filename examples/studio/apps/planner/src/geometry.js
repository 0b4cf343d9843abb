/** x, y, z, red, green, blue. */
export const floatsPerVertex = 6;

// Each face of a unit cube, but for its underside: how bright it is, and its corners.
const faces = [
  [1, ['010', '110', '111', '011']],
  [0.85, ['001', '101', '111', '011']],
  [0.85, ['000', '100', '110', '010']],
  [0.7, ['100', '101', '111', '110']],
  [0.7, ['000', '001', '011', '010']],
];

const channelsOf = (colour) => colour.match(/\w\w/g).map((hex) => Number.parseInt(hex, 16) / 255);

function box(origin, size, colour) {
  return faces.flatMap(([light, corners]) =>
    [0, 1, 2, 0, 2, 3].flatMap((corner) => [
      ...origin.map((start, axis) => start + Number(corners[corner][axis]) * size[axis]),
      ...channelsOf(colour).map((channel) => channel * light),
    ]),
  );
}

/** The triangles of a room, with the middle of its floor at the origin. */
export function verticesOf({ size: [width, depth], pieces }) {
  const floor = box([-width / 2, -0.1, -depth / 2], [width, 0.1, depth], '#e4e0d8');
  const furniture = pieces.flatMap(({ at: [x, z], size, colour }) =>
    box([x - width / 2, 0, z - depth / 2], size, colour),
  );
  return new Float32Array([...floor, ...furniture]);
}
