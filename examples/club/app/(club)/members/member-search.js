'use client';

import { useEffect, useState } from 'react';

export function MemberSearch() {
  const [name, setName] = useState('');
  const [members, setMembers] = useState([]);

  useEffect(() => {
    fetch(`/api/members?${new URLSearchParams({ name })}`)
      .then((response) => response.json())
      .then(setMembers);
  }, [name]);

  return (
    <>
      <label>
        Name <input type="search" value={name} onChange={(event) => setName(event.target.value)} />
      </label>
      <ul>
        {members.map((member) => (
          <li key={member.id}>{member.name}</li>
        ))}
      </ul>
    </>
  );
}
