import './style.css';

export const metadata = { title: 'Claywork Club' };

export default function RootLayout({ children }) {
  return (
    <html lang="en">
      <body>{children}</body>
    </html>
  );
}
