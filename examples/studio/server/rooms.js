const piece = (name, colour, at, size) => ({ name, colour, at, size });

// `at` is the corner nearest the origin, as [x, z]. `size` is [width, height, depth].
export const rooms = [
  {
    id: 'living',
    name: 'Living room',
    size: [5, 4],
    pieces: [
      piece('Wool rug', '#d9c9a3', [1.2, 1.3], [2.4, 0.02, 1.8]),
      piece('Coffee table', '#8a6a4a', [1.9, 1.9], [1, 0.4, 0.6]),
      piece('Ladder shelf', '#5c5c5c', [0.1, 0.3], [0.35, 1.8, 0.9]),
      piece('Linen sofa', '#c8372d', [1.4, 0.2], [2.1, 0.8, 0.9]),
      piece('Club armchair', '#2f9e55', [3.9, 2], [0.8, 0.8, 0.8]),
    ],
  },
  {
    id: 'bedroom',
    name: 'Bedroom',
    size: [5, 4],
    pieces: [
      piece('Walnut bed', '#7a5c99', [0.1, 1.2], [2.1, 0.55, 1.6]),
      piece('Glass side table', '#9db7c4', [0.1, 0.5], [0.5, 0.5, 0.5]),
      piece('Slatted bench', '#8a6a4a', [2.35, 1.4], [0.4, 0.45, 1.2]),
      piece('Lacquered sideboard', '#d9a520', [3, 0.1], [1.6, 0.8, 0.45]),
    ],
  },
  {
    id: 'study',
    name: 'Study',
    size: [5, 4],
    pieces: [
      piece('Oak desk', '#2d62c8', [0.1, 2], [0.7, 0.75, 1.5]),
      piece('Maple stool', '#8a6a4a', [1.1, 2.5], [0.4, 0.45, 0.4]),
    ],
  },
];
