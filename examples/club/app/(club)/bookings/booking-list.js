'use client';

import { useState } from 'react';

const formatDay = (date) => date.toLocaleDateString('en-GB', { dateStyle: 'long' });
const formatTime = (date) => date.toLocaleTimeString('en-GB', { timeStyle: 'short' });

export function BookingList({ bookings }) {
  const [latestFirst, setLatestFirst] = useState(false);
  return (
    <>
      <button type="button" onClick={() => setLatestFirst(!latestFirst)}>
        {latestFirst ? 'Show the soonest first' : 'Show the latest first'}
      </button>
      <ul>
        {(latestFirst ? bookings.toReversed() : bookings).map(({ id, title, startsAt }) => (
          <li key={id}>
            <span>{title}</span>
            <time dateTime={startsAt.toISOString()}>{`${formatDay(startsAt)}, ${formatTime(startsAt)}`}</time>
          </li>
        ))}
      </ul>
    </>
  );
}
