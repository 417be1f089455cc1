--  Every procedure here is a child of the main one.
procedure Counter is
   Sink : Integer := 1 with Volatile;
   procedure Bump (N : Integer) with Inline_Always;
   procedure Bump (N : Integer) is
   begin
      Sink := Sink + N;
   end Bump;
   procedure Sweep (N : Integer) with No_Inline;
   procedure Sweep (N : Integer) is
   begin
      for I in 1 .. N loop
         Bump (I);
      end loop;
   end Sweep;
begin
   Sweep (Sink);
end Counter;
