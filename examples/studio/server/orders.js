export const orders = [
  ['1052', 'Linen sofa', 'Open', '2027-02-20T18:05:00Z', '2027-04-06', 164000],
  ['1051', 'Wool rug', 'Open', '2027-02-18T09:40:00Z', '2027-03-22', 42000],
  ['1050', 'Walnut bed and bench', 'Open', '2027-02-16T02:30:00Z', '2027-03-15', 166500],
  ['1049', 'Dining set', 'Open', '2027-02-11T14:12:00Z', '2027-03-10', 348000],
  ['1048', 'Arc floor lamp', 'Shipped', '2027-02-08T11:00:00Z', '2027-03-01', 18900],
  ['1047', 'Oak desk', 'Shipped', '2027-02-03T16:45:00Z', '2027-02-26', 56000],
  ['1046', 'Flax curtains', 'Open', '2027-01-29T10:20:00Z', '2027-03-04', 25600],
  ['1045', 'Coffee table', 'Delivered', '2027-01-21T13:30:00Z', '2027-02-12', 31000],
  ['1044', 'Ladder shelf', 'Open', '2027-01-15T15:10:00Z', '2027-03-08', 21000],
  ['1043', 'Club armchair', 'Delivered', '2027-01-12T12:25:00Z', '2027-02-05', 72000],
  ['1042', 'Brass wall lights', 'Delivered', '2027-01-08T17:55:00Z', '2027-01-22', 15200],
  ['1041', 'Lacquered sideboard', 'Open', '2027-01-05T09:15:00Z', '2027-03-18', 118000],
].map(([id, item, status, placed, delivery, total]) => ({ id, item, status, placed, delivery, total }));
