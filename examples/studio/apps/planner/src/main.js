import '@alder/shared/base.css';
import './style.css';
import { startApp } from '@alder/shared/shell';
import { showCatalogue } from './catalogue-page.js';
import { showFlooring } from './flooring-page.js';
import { showRooms } from './rooms-page.js';

startApp('Alder Planner', [
  { path: 'rooms', label: 'Rooms', show: showRooms },
  { path: 'catalogue', label: 'Catalogue', show: showCatalogue },
  { path: 'flooring', label: 'Flooring', show: showFlooring },
]);
